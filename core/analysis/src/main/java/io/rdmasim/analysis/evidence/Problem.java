package io.rdmasim.analysis.evidence;

import java.util.Locale;
import java.util.Optional;

/** The kinds of trouble that evidence can show. */
public enum Problem {
    NO_LISTENER(Severity.FAILURE, "nobody listened for the service", "field/listener-late"),
    STALE_CONNECTION(Severity.FAILURE, "an older connection still held the same QP number", "incidents/rstream-stale"),
    PEER_REJECTED(Severity.FAILURE, "the peer rejected the connection", ""),
    PEER_WITHDREW(Severity.FAILURE, "the active side withdrew its request", "incidents/nvmeof-einval"),
    CLOSED_BY_APP(Severity.FAILURE, "the consumer here rejected a connection, or destroyed its id", ""),
    CONNECT_ABANDONED(Severity.FAILURE, "connects were abandoned as their REQs left", "incidents/nvmeof-einval"),
    STRAY_REPLY(Severity.FAILURE, "a REP came for a request that had been withdrawn", "incidents/nvmeof-einval"),
    NO_ANSWER(Severity.FAILURE, "a connection manager's message got no answer", "field/fan-in-backlog"),
    NO_ARP_ANSWER(Severity.FAILURE, "nobody answered for the address", ""),
    NO_SA_ANSWER(Severity.FAILURE, "the subnet administrator did not answer", "field/path-query-storm"),
    SA_REFUSED(Severity.FAILURE, "the subnet administrator refused a query", ""),
    CM_ERROR(Severity.FAILURE, "a connection could not be made", ""),
    RETRIES_UNANSWERED(Severity.FAILURE, "retransmissions got no answer", "field/flap-outlasts-retries"),
    UNANSWERED(Severity.FAILURE, "requests got no answer, and were not sent again", ""),
    RECEIVER_NOT_READY(Severity.FAILURE, "the receiver had no buffer for a request", "field/srq-drained"),
    RNR_LOOP(
            Severity.FAILURE,
            "one new connection after another found the receiver without buffers",
            "incidents/ipoib-rnr-loop"),
    INVALID_REQUEST(Severity.FAILURE, "the responder refused a request as invalid", "field/mtu-mismatch"),
    REMOTE_ACCESS(Severity.FAILURE, "the responder refused access to its memory", ""),
    REMOTE_OPERATION(Severity.FAILURE, "the responder could not carry out a request", ""),
    COMPLETION_ERROR(Severity.FAILURE, "a work request failed", ""),
    QP_ERROR(Severity.FAILURE, "the driver put a QP into the error state", ""),
    SILENT_QP_ERROR(
            Severity.FAILURE,
            "a packet put the responder's QP into the error state, and no NAK was traced",
            "incidents/rxe-unknown-wr-id"),
    PACKETS_NOT_ACCEPTED(Severity.FAILURE, "packets kept arriving that no QP accepted", "incidents/rxe-unknown-wr-id"),
    PACKET_TOO_LONG(Severity.FAILURE, "IPoIB dropped a packet that was larger than the path allows", ""),
    SENDS_STUCK(Severity.FAILURE, "IPoIB's sends did not complete", ""),
    KEEP_ALIVE_EXPIRED(Severity.FAILURE, "an NVMe target heard no keep-alive in time", "field/srq-drained"),
    COMMAND_TIMEOUT(Severity.FAILURE, "an NVMe command timed out", "field/srq-drained"),
    CONTROLLER_LOST(Severity.FAILURE, "an NVMe controller lost its connection", "nvmeof-rolling-upgrade"),
    PAUSE_STORM(Severity.FAILURE, "a port kept its neighbour paused without a break", "field/pause-storm"),
    SLOW_ACCEPT(Severity.DELAY, "a consumer was slow to answer a connection", ""),
    BACKLOG_FULL(Severity.DELAY, "a listener dropped a request without a REJ", "field/fan-in-backlog"),
    MESSAGE_REPEATED(
            Severity.DELAY, "a management message was answered only after it was repeated", "field/fan-in-backlog"),
    SLOW_DISCONNECT(Severity.DELAY, "a DREQ was answered only after it was repeated", ""),
    ACK_TIMEOUT(Severity.DELAY, "requests were sent again after the ACK timeout", "field/flap-outlasts-retries-fixed"),
    RNR_WAIT(Severity.DELAY, "requests waited for the receiver to post a buffer", "field/rnr-timer-cliff"),
    SEQUENCE_ERROR(Severity.DELAY, "the responder missed a packet, and asked for it with a NAK", ""),
    SENT_AGAIN(Severity.DELAY, "requests were sent again at once, with no NAK in the capture", ""),
    LOST_RESPONSE(Severity.DELAY, "a READ response was missing, and the requester asked again", ""),
    PAUSED(Severity.DELAY, "a port paused its neighbour", "roce-incast"),
    MARKED(Severity.DELAY, "a switch marked packets as congested", "dcqcn/unfairness-fixed"),
    CONGESTION(Severity.DELAY, "a receiver reported congestion", "dcqcn/unfairness-fixed"),
    WRITER_WAITS(Severity.OPEN, "an SDP write is unfinished where the log ends", "incidents/sdp-hang"),
    READER_WAITS(Severity.OPEN, "an SDP read waits for data where the log ends", "incidents/sdp-hang"),
    ANSWER_NOT_CAPTURED(Severity.OPEN, "the capture holds no answer to a request", ""),
    LOSSY_CLASS(Severity.OPEN, "packets were lost in a priority that was never paused", "field/lossy-class"),
    QKEY_DIFFERS(Severity.OPEN, "datagrams for one QP carry different Q_Keys", ""),
    FLUSHED(Severity.OPEN, "work was flushed from a QP that was already in the error state", "");

    /** How much a problem matters, the worst first. */
    public enum Severity {
        FAILURE("failure"),
        DELAY("delay"),
        /** The evidence ends, or is silent, where it would have to show whether anything went wrong. */
        OPEN("open question");

        private final String noun;

        Severity(String noun) {
            this.noun = noun;
        }

        public String noun() {
            return noun;
        }
    }

    private final Severity severity;
    private final String summary;
    private final String scenario;

    Problem(Severity severity, String summary, String scenario) {
        this.severity = severity;
        this.summary = summary;
        this.scenario = scenario;
    }

    /** Returns the name that scripts see. */
    public String kind() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public Severity severity() {
        return severity;
    }

    public String summary() {
        return summary;
    }

    /** Returns the shipped scenario that shows the same symptom. Its cause need not be the user's. */
    public Optional<String> scenario() {
        return scenario.isEmpty() ? Optional.empty() : Optional.of("scenarios/" + scenario + ".yaml");
    }
}
