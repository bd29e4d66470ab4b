package io.rdmasim.sim.keys;

import java.util.List;

/** Names nodes or cables, as in {@code h[1-8]}. It is resolved once the topology is known. */
public record Selector(List<String> items) {}
