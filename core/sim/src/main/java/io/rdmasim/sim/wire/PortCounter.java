package io.rdmasim.sim.wire;

/** The standard counters of a port. */
public enum PortCounter {
    LINK_DOWNED,
    /** Packets with a bad CRC. */
    RECEIVE_ERRORS,
    /** Packets that a switch had no way on for. */
    RELAY_ERRORS,
    /** Packets for a port that was down, or that waited too long at it. */
    TRANSMIT_DISCARDS,
    TRANSMIT_CONSTRAINT_ERRORS,
    RECEIVE_CONSTRAINT_ERRORS,
    /** In words of four bytes. */
    TRANSMIT_DATA,
    RECEIVE_DATA,
    TRANSMIT_PACKETS,
    RECEIVE_PACKETS,
    /** Nanoseconds for which packets waited and no lane of theirs had credit. */
    TRANSMIT_WAIT,
    // These two are in PortInfo.
    PKEY_VIOLATIONS,
    QKEY_VIOLATIONS
}
