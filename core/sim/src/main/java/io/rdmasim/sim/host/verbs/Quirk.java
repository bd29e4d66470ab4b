package io.rdmasim.sim.host.verbs;

import java.util.Locale;

/** The ways in which a device or a driver departs from the usual. Each is asked for where the behaviour differs. */
public enum Quirk {
    /** A retry count of 7 never runs out. */
    ENDLESS_RETRY,
    /** Transport timers are kernel timers, which expire on a 4 ms tick. */
    TIMER_TICK,
    /** At most 128 packets are unacknowledged. */
    SMALL_WINDOW,
    /** After an RNR NAK the whole message is sent again, and packets behind the refused one draw a sequence NAK. */
    RNR_RESTARTS_MESSAGE,
    /** Every duplicate is acknowledged, whether or not it asks for that. */
    ACKS_EVERY_DUPLICATE,
    /** A READ is served whole before the next request is looked at, so none is ever one too many. */
    SERVES_READS_AT_ONCE,
    /** A gap within one READ's responses is no implied NAK, so it takes an ACK timeout to close (check_psn). */
    IGNORES_READ_GAPS,
    /** A READ that is asked for again from its middle is answered with no FIRST response (duplicate_request). */
    REPLAYS_READ_WITHOUT_FIRST,
    /** A bad local key on a send or a receive, and a receive that is too small, are all LOC_QP_OP_ERR. */
    VAGUE_ERRORS,
    /** A datagram over the MTU completes with success, and is not sent. */
    SWALLOWS_LONG_DATAGRAMS,
    /** A failed UC or UD send leads to ERR, not to SQE. */
    NO_SQE,
    /** No QP_FATAL, QP_REQ_ERR, QP_ACCESS_ERR, COMM_EST or QP_LAST_WQE_REACHED. */
    NO_QP_EVENTS,
    /** A receive that is posted in ERR is flushed only by the next move to ERR. */
    LATE_RECEIVE_FLUSH,
    /** An overrun loses one completion and raises an event, and the queue works on. */
    CQ_SURVIVES_OVERRUN,
    /** Queues are rings of a power of two, less one, and an unsignalled send frees its entry when it is done. */
    SOFTWARE_RINGS,
    /** Atomics are checked for alignment when they are posted. */
    CHECKS_ALIGNMENT_EARLY,
    /** A path MTU above the port's is refused (rxe_qp_chk_attr). Hardware takes it, and the network drops the packets. */
    CHECKS_PATH_MTU,
    /** MigReq is never set, MADs ask for an ACK, and every receive claims to have a GRH. */
    LOOSE_FLAGS,
    /** Every packet goes through the kernel's neighbour cache. Hardware keeps the peer's MAC in the queue pair. */
    RESOLVES_EVERY_PACKET,
    /** The GID table has no RoCE v1 entries. */
    NO_ROCE_V1,

    // No device has the rest unless a scenario says so.

    /** A new queue pair gets the lowest free number, not the next one. */
    REUSES_QPNS,
    /** Destroying a queue pair takes its unpolled completions out of their queues, as mthca does. */
    DESTROY_DISCARDS_COMPLETIONS,
    /** An invalid request draws no NAK unless it has taken a receive, as on the rxe of Linux 4.9. */
    SILENT_INVALID_REQUEST,
    /** IPoIB destroys a passive queue pair without draining it, as in Linux 2.6.21. */
    IPOIB_SKIPS_DRAIN,
    /** SDP wakes a writer only when a third of the send buffer is free, even if no completion is due, as in 2005. */
    SDP_LAZY_WAKE_UP;

    boolean isOfRxe() {
        return compareTo(NO_ROCE_V1) <= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
