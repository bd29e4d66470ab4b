package io.rdmasim.sim.wire;

/** The standard counters of a port. */
public enum PortCounter {
    LINK_DOWNED,
    /** Packets that arrived with a bad CRC or were too long. */
    RECEIVE_ERRORS,
    /** Packets for which a switch had no route or no virtual lane. */
    RELAY_ERRORS,
    /** Packets discarded because the output port was not active, or because they waited there too long. */
    TRANSMIT_DISCARDS,
    TRANSMIT_CONSTRAINT_ERRORS,
    RECEIVE_CONSTRAINT_ERRORS,
    /** The data sent, in words of four bytes. */
    TRANSMIT_DATA,
    RECEIVE_DATA,
    TRANSMIT_PACKETS,
    RECEIVE_PACKETS,
    /** The nanoseconds during which packets were waiting and none of their lanes had credit. */
    TRANSMIT_WAIT,
    // These two counters are reported in PortInfo.
    PKEY_VIOLATIONS,
    QKEY_VIOLATIONS
}
