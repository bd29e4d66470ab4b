package io.rdmasim.sim.host.mad;

/** The local port and the remote LID of a MAD. */
public record MadAddress(int port, int lid) {}
