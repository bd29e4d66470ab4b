package io.rdmasim.sim.wire;

import java.util.Locale;

/** Why a packet went no further. */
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
    /** A {@code loss} fault. */
    LOSS,
    /** A {@code drop} fault. */
    FILTER,
    /** A {@code corrupt} fault: the next port finds the checksum wrong. */
    CRC,
    BAD_PKEY,
    /** The rest of a UC message whose start or middle was lost, or which the responder may not carry out. */
    BROKEN_MESSAGE,
    /** An Ethernet switch had no room in the queue of the port. */
    BUFFER_FULL,
    /** Nobody answered ARP or neighbour discovery for the destination. */
    NO_NEIGHBOUR,
    /** RoCE v1 or a link-local address met a router. */
    NOT_ROUTABLE,
    HOP_LIMIT,
    /** The host's adapter has been removed. */
    NO_DEVICE,
    /** It waited at the head of a switch's queue for its whole lifetime, or met a lane that such packets had stalled. */
    HEAD_OF_QUEUE,
    /** Its service level is mapped to no working lane. */
    NO_LANE,
    /** Its payload is longer than the MTU of the link. */
    TOO_LONG;

    public String metric() {
        return "packets.dropped." + this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
