package io.rdmasim.runtime.recorded;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** A record as it is stored. Only status notes may lack a key. */
public record LogRecord(@Nullable ByteString key, ByteString value) {}
