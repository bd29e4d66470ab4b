package io.rdmasim.sim.fabric;

/**
 * What an Ethernet fabric has in place of a subnet manager.
 *
 * @param ipv6 whether hosts have an IPv6 address too, to which their names then resolve
 * @param pfc whether a full buffer pauses the sender, or else drops what comes
 * @param bufferBytes for each port, beyond what its cable holds in a round trip
 * @param reconvergence from a switch's hearing of a change to its using new routes
 */
public record RoceSettings(boolean ipv6, boolean pfc, long bufferBytes, long reconvergence) {}
