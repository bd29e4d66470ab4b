package io.rdmasim.sim.host;

/** One way to a peer's machine: the name of one of this machine's adapters, and that of the peer's adapter which it reaches. */
public record Rail(String adapter, String peer) {}
