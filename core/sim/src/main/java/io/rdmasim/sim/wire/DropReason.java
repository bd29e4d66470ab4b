package io.rdmasim.sim.wire;

import java.util.Locale;

/** The reasons for dropping a packet. */
public enum DropReason {
    /** The port had no link, or lost it while the packet was on the cable. */
    LINK_DOWN,
    /** The link was up, but the subnet manager had not activated the port. */
    PORT_INACTIVE,
    /** A switch had no entry for the LID, or a directed route led nowhere. */
    NO_ROUTE,
    /** The packet reached an adapter that does not have its LID or GID. */
    WRONG_LID,
    /** No such queue pair. */
    NO_QP,
    /** The queue pair cannot receive in its state, or is of another type or connected elsewhere. */
    QP_STATE,
    BAD_QKEY,
    /** A UD or UC message, or a MAD for QP 1, found no receive posted. */
    NO_RECEIVE,
    /** Nothing on the node handles that class of MAD. */
    NO_AGENT,
    /** A {@code loss} fault dropped the packet. */
    LOSS,
    /** A {@code drop} fault matched the packet. */
    FILTER,
    /** A {@code corrupt} fault damaged the packet, and the next port found its checksum wrong. */
    CRC,
    BAD_PKEY,
    /** The packet belongs to a UC message that has lost an earlier packet, or that the responder may not execute. */
    BROKEN_MESSAGE,
    /** An Ethernet switch had no room in the queue of the port. */
    BUFFER_FULL,
    /** Nobody answered ARP or neighbour discovery for the destination. */
    NO_NEIGHBOUR,
    /** A RoCE v1 packet, or one with a link-local address, would have had to be routed. */
    NOT_ROUTABLE,
    HOP_LIMIT,
    /** The host's adapter has been removed. */
    NO_DEVICE,
    /** The packet exceeded a switch's head-of-queue lifetime, or reached a lane that such timeouts had stalled. */
    HEAD_OF_QUEUE,
    /** The packet's service level maps to no operational virtual lane. */
    NO_LANE,
    /** The packet's payload is longer than the MTU of the link. */
    TOO_LONG,
    /** The GID entry from which the packet was to be sent had been deleted. */
    NO_GID,
    /** An Ethernet switch's PFC watchdog had given up on the paused queue. */
    PFC_WATCHDOG;

    public String metric() {
        return "packets.dropped." + this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
