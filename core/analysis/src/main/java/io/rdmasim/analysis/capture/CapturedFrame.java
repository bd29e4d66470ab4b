package io.rdmasim.analysis.capture;

import java.nio.ByteBuffer;

/**
 * One record of a capture file.
 *
 * @param nanos since 1970
 * @param linkType tcpdump's LINKTYPE_ number
 * @param device which of the file's interfaces it was captured on
 * @param bytes big-endian, and as many as the snap length kept
 */
public record CapturedFrame(long nanos, int linkType, int device, ByteBuffer bytes) {}
