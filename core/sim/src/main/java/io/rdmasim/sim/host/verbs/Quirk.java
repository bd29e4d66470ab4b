package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.keys.Key;
import java.util.Locale;

/** The ways in which a device or a driver departs from the usual. The code tests each where the behaviour differs. */
public enum Quirk {
    @Key(absent = "on for `rxe`", doc = "A retry count of 7 never runs out.")
    ENDLESS_RETRY,
    @Key(absent = "on for `rxe`", doc = "Transport timers are kernel timers, which expire on a 4 ms tick.")
    TIMER_TICK,
    @Key(absent = "on for `rxe`", doc = "At most 128 packets are unacknowledged.")
    SMALL_WINDOW,
    @Key(
            absent = "on for `rxe`",
            doc = "After an RNR NAK the whole message is sent again, and packets behind the refused one draw a"
                    + " sequence NAK.")
    RNR_RESTARTS_MESSAGE,
    @Key(absent = "on for `rxe`", doc = "Every duplicate is acknowledged, whether or not it asks for that.")
    ACKS_EVERY_DUPLICATE,
    @Key(
            absent = "on for `rxe`",
            doc = "A READ is served whole before the next request is looked at, so none is ever one too many.")
    SERVES_READS_AT_ONCE,
    @Key(
            absent = "on for `rxe`",
            doc = "A gap within one READ's responses is no implied NAK, so it takes an ACK timeout to close"
                    + " (check_psn).")
    IGNORES_READ_GAPS,
    @Key(
            absent = "on for `rxe`",
            doc = "A READ that is asked for again from its middle is answered with no FIRST response"
                    + " (duplicate_request).")
    REPLAYS_READ_WITHOUT_FIRST,
    @Key(
            absent = "on for `rxe`",
            doc = "A bad local key on a send or a receive, and a receive that is too small, are all"
                    + " LOC_QP_OP_ERR.")
    VAGUE_ERRORS,
    @Key(absent = "on for `rxe`", doc = "A datagram over the MTU completes with success, and is not sent.")
    SWALLOWS_LONG_DATAGRAMS,
    @Key(absent = "on for `rxe`", doc = "A failed UC or UD send leads to ERR, not to SQE.")
    NO_SQE,
    @Key(
            absent = "on for `rxe`",
            doc = "QP_FATAL, QP_REQ_ERR, QP_ACCESS_ERR, COMM_EST and QP_LAST_WQE_REACHED are never raised.")
    NO_QP_EVENTS,
    @Key(absent = "on for `rxe`", doc = "A receive that is posted in ERR is flushed only by the next move to ERR.")
    LATE_RECEIVE_FLUSH,
    @Key(absent = "on for `rxe`", doc = "An overrun loses one completion and raises an event, and the queue works on.")
    CQ_SURVIVES_OVERRUN,
    @Key(
            absent = "on for `rxe`",
            doc = "Queues are rings of a power of two, less one, and an unsignalled send frees its entry when"
                    + " it is done.")
    SOFTWARE_RINGS,
    @Key(absent = "on for `rxe`", doc = "Atomics are checked for alignment when they are posted.")
    CHECKS_ALIGNMENT_EARLY,
    @Key(
            absent = "on for `rxe`",
            doc = "A path MTU above the port's is refused (rxe_qp_chk_attr). Hardware takes it, and the network"
                    + " drops the packets.")
    CHECKS_PATH_MTU,
    @Key(
            absent = "on for `rxe`",
            doc = "MigReq is never set, MADs ask for an ACK, and every receive claims to have a GRH.")
    LOOSE_FLAGS,
    @Key(
            absent = "on for `rxe`",
            doc = "Every packet goes through the kernel's neighbour cache. Hardware keeps the peer's MAC in the"
                    + " queue pair.")
    RESOLVES_EVERY_PACKET,
    @Key(absent = "on for `rxe`", doc = "The GID table has no RoCE v1 entries.")
    NO_ROCE_V1,

    // No device has the rest unless a scenario says so.

    @Key(
            absent = "off",
            doc =
                    "On RoCE, a request is sent again after 2 ms, 4 ms and so on up to the ACK timeout, as [ConnectX does](adapters.md#retransmission-timers).")
    ADAPTIVE_RETRANSMISSION,
    @Key(absent = "off", doc = "A new queue pair gets the lowest free number, not the next one.")
    REUSES_QPNS,
    @Key(
            absent = "off",
            doc = "Destroying a queue pair takes its unpolled completions out of their queues, as mthca does.")
    DESTROY_DISCARDS_COMPLETIONS,
    @Key(
            absent = "off",
            doc = "An invalid request draws no NAK unless it has taken a receive, as on the rxe of Linux 4.9.")
    SILENT_INVALID_REQUEST,
    @Key(absent = "off", doc = "IPoIB destroys a passive queue pair without draining it, as in Linux 2.6.21.")
    IPOIB_SKIPS_DRAIN,
    @Key(
            absent = "off",
            doc = "SDP wakes a writer only when a third of the send buffer is free, even if no completion is"
                    + " due, as in 2005.")
    SDP_LAZY_WAKE_UP;

    boolean isOfRxe() {
        return compareTo(NO_ROCE_V1) <= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
