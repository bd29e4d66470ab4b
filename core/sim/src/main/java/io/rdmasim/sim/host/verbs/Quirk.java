package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.keys.Key;
import java.util.Locale;

/** The ways in which a device or a driver departs from the usual. The code tests each where the behaviour differs. */
public enum Quirk {
    @Key(absent = "on for `rxe`", doc = "A retry count of 7 never runs out. Without the quirk it means seven retries.")
    ENDLESS_RETRY,
    @Key(
            absent = "on for `rxe`",
            doc = "The ACK and RNR timers are kernel timers, which are rounded up to a tick of 4 ms."
                    + " Without the quirk they are exact.")
    TIMER_TICK,
    @Key(
            absent = "on for `rxe`",
            doc = "A requester has at most 128 unacknowledged packets. Without the quirk it may have any" + " number.")
    SMALL_WINDOW,
    @Key(
            absent = "on for `rxe`",
            doc = "After an RNR NAK the whole message is sent again, and the packets behind the refused one"
                    + " draw a sequence NAK. Without the quirk, sending resumes at the refused packet.")
    RNR_RESTARTS_MESSAGE,
    @Key(
            absent = "on for `rxe`",
            doc = "Every duplicate request is acknowledged. Without the quirk, only one that asks for an" + " ACK is.")
    ACKS_EVERY_DUPLICATE,
    @Key(
            absent = "on for `rxe`",
            doc = "The responder serves a READ whole before it looks at the next request, so it never runs"
                    + " out of resources. Without the quirk, too many READs and atomics end in REM_INV_REQ_ERR.")
    SERVES_READS_AT_ONCE,
    @Key(
            absent = "on for `rxe`",
            doc = "After a response is lost in the middle of a READ, the requester waits for its ACK"
                    + " timeout, or for a response to a later request (check_psn). Without the quirk, the next"
                    + " response is an implied NAK, and it asks again at once.")
    IGNORES_READ_GAPS,
    @Key(
            absent = "on for `rxe`",
            doc = "When the rest of a READ is asked for again, the answer begins with a MIDDLE or LAST"
                    + " response (duplicate_request). Without the quirk it begins with FIRST.")
    REPLAYS_READ_WITHOUT_FIRST,
    @Key(
            absent = "on for `rxe`",
            doc = "A bad local key on a send or a receive gives LOC_QP_OP_ERR in place of LOC_PROT_ERR. A"
                    + " receive that is too small gives LOC_QP_OP_ERR in place of LOC_LEN_ERR, and its sender"
                    + " gets REM_OP_ERR in place of REM_INV_REQ_ERR.")
    VAGUE_ERRORS,
    @Key(
            absent = "on for `rxe`",
            doc = "A datagram over the MTU completes with success, and is not sent. Without the quirk it"
                    + " fails with LOC_LEN_ERR.")
    SWALLOWS_LONG_DATAGRAMS,
    @Key(
            absent = "on for `rxe`",
            doc = "A failed UC or UD send moves its queue pair to ERR. Without the quirk it moves it to" + " SQE.")
    NO_SQE,
    @Key(
            absent = "on for `rxe`",
            doc = "The asynchronous events QP_FATAL, QP_REQ_ERR, QP_ACCESS_ERR, COMM_EST and"
                    + " QP_LAST_WQE_REACHED are never raised.")
    NO_QP_EVENTS,
    @Key(
            absent = "on for `rxe`",
            doc = "A receive that is posted in ERR is flushed only by the next move to ERR. Without the"
                    + " quirk it is flushed at once.")
    LATE_RECEIVE_FLUSH,
    @Key(
            absent = "on for `rxe`",
            doc = "A completion queue that overruns loses that completion, raises an event and goes on"
                    + " working. Without the quirk, an overrun breaks the queue.")
    CQ_SURVIVES_OVERRUN,
    @Key(
            absent = "on for `rxe`",
            doc = "A queue's size is rounded up to a power of two less one, and an unsignalled send frees"
                    + " its entry when it is done. Without the quirk, a queue has the size that was asked for,"
                    + " and such a send holds its entry until a later one completes.")
    SOFTWARE_RINGS,
    @Key(
            absent = "on for `rxe`",
            doc = "Posting a misaligned atomic fails with EINVAL. Without the quirk it is sent, and ends in"
                    + " REM_INV_REQ_ERR.")
    CHECKS_ALIGNMENT_EARLY,
    @Key(
            absent = "on for `rxe`",
            doc = "Setting a path MTU above the port's fails with EINVAL (rxe_qp_chk_attr). Without the"
                    + " quirk it is accepted, and the first switch drops the packets of full size.")
    CHECKS_PATH_MTU,
    @Key(
            absent = "on for `rxe`",
            doc = "The MigReq bit is never set, MADs ask for an ACK, and every receive claims to have a"
                    + " GRH. Without the quirk these flags follow the specification.")
    LOOSE_FLAGS,
    @Key(
            absent = "on for `rxe`",
            doc = "On RoCE the peer's MAC is looked up for every packet, so a connection dies when ARP"
                    + " fails. Without the quirk it is looked up once, and kept in the queue pair, the address"
                    + " handle or the connection.")
    RESOLVES_EVERY_PACKET,
    @Key(
            absent = "on for `rxe`",
            doc = "The GID table has only RoCE v2 entries. Without the quirk it has v1 entries too.")
    NO_ROCE_V1,

    // No device has the rest unless a scenario says so.

    @Key(
            absent = "off",
            doc =
                    "On RoCE, a request is sent again after 2 ms, 4 ms and so on up to the ACK timeout, as [ConnectX does](adapters.md#retransmission-timers).")
    ADAPTIVE_RETRANSMISSION,
    @Key(
            absent = "off",
            doc = "A new queue pair gets the lowest free number, so a number is used again at once. Without"
                    + " the quirk the numbers count upward.")
    REUSES_QPNS,
    @Key(
            absent = "off",
            doc = "Destroying a queue pair takes its unpolled completions out of their queues, as mthca does.")
    DESTROY_DISCARDS_COMPLETIONS,
    @Key(
            absent = "off",
            doc = "A responder sends no NAK for an invalid request unless it has already taken a receive"
                    + " for it, as in the rxe of Linux 4.9.")
    SILENT_INVALID_REQUEST,
    @Key(absent = "off", doc = "IPoIB destroys a passive queue pair without draining it, as in Linux 2.6.21.")
    IPOIB_SKIPS_DRAIN,
    @Key(
            absent = "off",
            doc = "SDP wakes a writer only when a third of the send buffer is free, even if no completion"
                    + " is due that could free so much, as in the driver of 2005.")
    SDP_LAZY_WAKE_UP;

    boolean isOfRxe() {
        return compareTo(NO_ROCE_V1) <= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
