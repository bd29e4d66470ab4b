package io.rdmasim.sim.apps;

import org.jspecify.annotations.Nullable;

/**
 * A host's part in an app of clients and servers. It may be both.
 *
 * @param server the host that it connects to, or null
 */
public record Pairing(@Nullable String server, boolean listens) {}
