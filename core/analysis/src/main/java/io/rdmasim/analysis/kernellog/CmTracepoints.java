package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Intervals;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Rejects;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.CmRej;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the tracepoints of ib_cm ({@code icm_*}) and rdma_cm ({@code cm_*}). */
final class CmTracepoints implements DriverLog {
    private static final Pattern CM_EVENT = Pattern.compile("\\b([A-Z_]+) \\(\\d+/(-?\\d{1,9})\\)");

    /** An id that is destroyed this soon after its REQ was not waiting for an answer. */
    private static final long AT_ONCE_NANOS = 1_000_000;

    /** What the trace has shown of one ib_cm id. */
    private static final class Id {
        @Nullable
        LogLine request;

        @Nullable
        LogLine reject;

        @Nullable
        LogLine firstStray;

        @Nullable
        LogLine lastStray;

        /** The abandoning of this id's connect, of which stray REPs are a consequence. */
        @Nullable
        Occurrence abandoned;

        final Intervals strayGaps = new Intervals();
        int strays;

        /** Set once the id's failure is reported. Its later errors follow from that. */
        boolean failed;
    }

    private final Diagnosis diagnosis;
    private final Recent<Id> ids = new Recent<>();
    private final Map<String, Long> sent = new LinkedHashMap<>();

    /** The REJs that ib_cm sent by itself, by thread. The next tracepoint of that thread shows the reason. */
    private final Recent<LogLine> issued = new Recent<>();

    /** Whether rdma_cm's events are traced. They report the same timeouts as ib_cm does, with more detail. */
    private boolean hasEvents;

    private String node = "";

    CmTracepoints(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    @Override
    public String name() {
        return "cm";
    }

    @Override
    public @Nullable String read(LogLine line) {
        if (line.form() != LogLine.Form.TRACEPOINT
                || !(line.name().startsWith("icm_") || line.name().startsWith("cm_"))) {
            return null;
        }
        node = line.place().node();

        String meaning = settleIssued(line);
        if (line.name().matches("icm_send_(req|rep|rtu|rej|dreq|drep)")) {
            sent.merge(line.name().substring("icm_send_".length()).toUpperCase(Locale.ROOT), 1L, Long::sum);
        }
        String id = line.field("local_id");
        switch (line.name()) {
            case "icm_send_req" -> {
                Id fresh = new Id();
                fresh.request = line;
                ids.put(id, fresh);
            }
            case "icm_send_rej" -> sentReject(line, id);
            case "icm_issue_rej" -> issued.put(line.task(), line);
            case "icm_remote_no_priv_err" -> {
                stray(line);
                return "a REP came that no id was waiting for";
            }
            case "icm_qp_init_err", "icm_qp_rtr_err", "icm_qp_rts_err", "icm_send_rep_err" -> {
                refusedCall(line, id);
                return "EINVAL in this state";
            }
            case "icm_mad_send_err" -> timeout(line);
            case "icm_send_dup_req", "icm_send_dup_rep" -> repeated(line, id);
            case "cm_event_done" -> consumerReturned(line);
            case "cm_event_handler" -> {
                return event(line);
            }
            default -> {}
        }
        return meaning;
    }

    @Override
    public void finish() {

        issued.forEach((task, line) -> diagnosis.add(refused(new Occurrence(Problem.CM_ERROR, line.place()), line)
                .notShown("the reason, as the trace ends there")));
        ids.forEach(this::reportStrays);
        if (!sent.isEmpty()) {
            diagnosis.shown((node.isEmpty() ? "ib_cm" : "ib_cm on " + node) + " sent " + Words.tally(sent));
        }
        diagnosis.notShown("what a peer saw or did, unless it was traced too, or anything about data packets");
    }

    private void sentReject(LogLine line, String name) {
        Id id = ids.obtain(name, Id::new);
        if (id.failed) {
            return;
        }
        id.failed = true;
        id.reject = line;
        String reason = line.field("reason");
        String said = "id %s sent %s%s"
                .formatted(name, reason, id.request == null ? "" : " " + line.after(id.request) + " its REQ");
        if (!reason.equals("REJ_TIMEOUT")) {
            Occurrence occurrence = new Occurrence(Problem.CLOSED_BY_APP, line.place()).shown(said);
            diagnosis.add(
                    reason.equals("REJ_CONSUMER_DEFINED")
                            ? occurrence.notShown(
                                    "whether its program called rdma_reject or destroyed the id; Linux sends the same REJ for both")
                            : occurrence);
        } else if (id.request != null && line.nanosSince(id.request).orElse(Long.MAX_VALUE) < AT_ONCE_NANOS) {
            id.abandoned = new Occurrence(Problem.CONNECT_ABANDONED, line.place());
            diagnosis.add(id.abandoned
                    .shown(said + (line.task().equals(id.request.task()) ? "" : ", from another thread"))
                    .inferred(
                            "its owner had already given up, as when one deadline covers address, route and connect; the peer was not slow")
                    .inferred("a peer that acts on the REJ gets EINVAL from rdma_create_qp or rdma_accept on that id")
                    .notShown("the deadline, or the connects that missed it before they could send a REQ"));
        } else {
            diagnosis.add(new Occurrence(Problem.NO_ANSWER, line.place())
                    .shown(said)
                    .inferred("it was destroyed while it waited for an answer")
                    .notShown("whether the peer had the message, or why it had not answered"));
        }
    }

    /**
     * Explains a REJ that ib_cm issued. A missing listener and a stale connection both end in icm_no_listener_err, but a
     * stale connection is taken down first (cm_match_req).
     */
    private String settleIssued(LogLine line) {
        if (!line.name().matches("icm_(send_dreq|dreq_skipped|no_listener_err|staleconn_err)")) {
            return "";
        }
        LogLine reject = issued.remove(line.task());
        if (reject == null) {
            return "";
        }
        boolean stale = !line.name().equals("icm_no_listener_err");
        diagnosis.add(refused(
                        Rejects.explain(stale ? CmRej.STALE_CONNECTION : CmRej.INVALID_SERVICE_ID, reject.place()),
                        reject)
                .inferred("the reason was %s, because %s came next"
                        .formatted(stale ? CmRej.STALE_CONNECTION : CmRej.INVALID_SERVICE_ID, line.name())));
        return stale ? "the REJ was for a stale connection" : "nobody listens for the service";
    }

    private static Occurrence refused(Occurrence occurrence, LogLine reject) {
        return occurrence.shown("ib_cm here refused the message of the peer's id " + reject.field("local_id"));
    }

    /** Counts a REP for an id that is gone. The tracepoint shows that id as {@code remote_id}. */
    private void stray(LogLine line) {
        Id id = ids.get(line.field("remote_id"));
        // The repeat of a REP for a live id leaves the same tracepoint (cm_rep_handler), so only a rejected id counts.
        if (id != null && id.reject != null) {
            if (id.lastStray == null) {
                id.firstStray = line;
            } else {
                line.nanosSince(id.lastStray).ifPresent(id.strayGaps::add);
            }
            id.lastStray = line;
            id.strays++;
        }
    }

    private void reportStrays(String name, Id id) {
        if (id.firstStray != null && id.reject != null) {
            Occurrence occurrence =
                    id.abandoned != null ? id.abandoned : new Occurrence(Problem.STRAY_REPLY, id.firstStray.place());
            occurrence
                    .shown("%s came for id %s%s, the first %s its REJ"
                            .formatted(
                                    Words.counted(id.strays, "REP"),
                                    name,
                                    id.strayGaps.isEmpty() ? "" : ", " + Words.span(id.strayGaps.median()) + " apart",
                                    id.firstStray.after(id.reject)))
                    .inferred(
                            id.strays == 1
                                    ? "the REP and the REJ crossed"
                                    : "the peer accepted the request without acting on the REJ, and repeated its REP because Linux does not answer one for an id that is gone");
            if (id.abandoned == null) {
                diagnosis.add(occurrence);
            }
        }
    }

    private void refusedCall(LogLine line, String name) {
        Id id = ids.obtain(name, Id::new);
        if (!id.failed) {
            id.failed = true;
            boolean idle = line.field("state").equals("IDLE");
            Occurrence occurrence = new Occurrence(idle ? Problem.PEER_WITHDREW : Problem.CM_ERROR, line.place())
                    .shown("a call on id %s failed with EINVAL, as the id was in state %s"
                            .formatted(name, line.field("state")));
            diagnosis.add(
                    idle
                            ? occurrence
                                    .inferred("a REJ from the peer had made the id IDLE")
                                    .notShown("why the peer gave up")
                            : occurrence);
        }
    }

    private void timeout(LogLine line) {
        if (!hasEvents || line.field("state").equals("DREQ_SENT")) {
            diagnosis.add(new Occurrence(Problem.NO_ANSWER, line.place())
                    .shown("a message failed in state %s with status %s"
                            .formatted(line.field("state"), line.field("status")))
                    .notShown("whether packets were lost, the peer was down, or its backlog was full"));
        }
    }

    private void repeated(LogLine line, String id) {
        if (line.field("state").startsWith("MRA")) {
            diagnosis.add(new Occurrence(Problem.SLOW_ACCEPT, line.place())
                    .shown(
                            "the peer repeated its message, and id %s answered with an MRA, as its consumer had not answered yet"
                                    .formatted(id))
                    .notShown("what the consumer was doing meanwhile"));
        }
    }

    private void consumerReturned(LogLine line) {
        if (line.text().endsWith("CONNECT_REQUEST consumer returns " + Errors.NO_MEMORY)) {
            diagnosis.add(
                    new Occurrence(Problem.BACKLOG_FULL, line.place())
                            .shown("the listener at %s answered the request of %s with ENOMEM"
                                    .formatted(line.field("src"), line.field("dst")))
                            .inferred(
                                    "its backlog was full (ucma_connect_event_handler), so the peer hears nothing until it repeats its REQ"));
        }
    }

    private String event(LogLine line) {
        hasEvents = true;
        Matcher event = CM_EVENT.matcher(line.text());
        if (!event.find() || !event.group(1).matches("REJECTED|UNREACHABLE|.*_ERROR")) {
            return "";
        }
        int status = Integer.parseInt(event.group(2));
        String decoded =
                event.group(1).equals("REJECTED") ? Rejects.describe(status) : "status " + Errors.describe(status);
        diagnosis.add(explain(event.group(1), status, line.place())
                .shown("rdma_cm id %s, for %s, got %s with %s"
                        .formatted(line.field("cm.id"), line.field("dst"), event.group(1), decoded)));
        return decoded;
    }

    private static Occurrence explain(String event, int status, Place place) {
        if (event.equals("REJECTED")) {
            return Rejects.explain(status, place);
        }
        if (status != Errors.TIMED_OUT) {
            return new Occurrence(Problem.CM_ERROR, place);
        }
        return switch (event) {
            case "ADDR_ERROR" ->
                new Occurrence(Problem.NO_ARP_ANSWER, place)
                        .notShown("whether the address is wrong, its host is down, or the path is");
            case "ROUTE_ERROR" ->
                new Occurrence(Problem.NO_SA_ANSWER, place)
                        .notShown("whether the subnet manager was down, cut off or overloaded");
            case "UNREACHABLE" ->
                new Occurrence(Problem.NO_ANSWER, place)
                        .notShown("whether packets were lost, the peer was down, or its backlog was full");
            default -> new Occurrence(Problem.CM_ERROR, place);
        };
    }
}
