package io.rdmasim.sim.apps;

import org.jspecify.annotations.Nullable;

/**
 * A host's role in an app of clients and servers. A host may be both.
 *
 * @param server the host that it connects to, or null
 */
public record Pairing(@Nullable String server, boolean listens) {}
