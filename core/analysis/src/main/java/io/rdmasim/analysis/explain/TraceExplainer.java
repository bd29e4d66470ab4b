package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Explains failures from one side's {@code icm_*} and {@code cm_*} tracepoints. Where the cause lies with the peer, it
 * says so.
 */
public final class TraceExplainer {
    private static final Pattern CM_EVENT = Pattern.compile("([A-Z_]+) \\(\\d+/(-?\\d+)\\)");

    /** An id that is destroyed this soon after its REQ was not waiting for an answer. */
    private static final long AT_ONCE = Time.MILLISECOND;

    private final List<TraceLine> lines;
    private final List<Failure> failures = new ArrayList<>();
    private final Map<String, TraceLine> requests = new HashMap<>();

    /** The ids whose failure is known. Their later errors follow from it. */
    private final Set<String> failed = new HashSet<>();

    private TraceExplainer(List<TraceLine> lines) {
        this.lines = lines;
    }

    public static Explanation explain(List<TraceLine> lines) {
        Map<String, List<TraceLine>> bySource = lines.stream()
                .collect(Collectors.groupingBy(TraceLine::source, LinkedHashMap::new, Collectors.toList()));
        return new Explanation(bySource.values().stream()
                .flatMap(own -> new TraceExplainer(own).failures().stream())
                .toList());
    }

    private List<Failure> failures() {
        for (int index = 0; index < lines.size(); index++) {
            TraceLine line = lines.get(index);
            String id = line.field("local_id");
            switch (line.name()) {
                case "icm_send_req" -> requests.put(id, line);
                case "icm_send_rej" -> sentReject(line, id);
                case "icm_issue_rej" -> issuedReject(line, index);
                case "icm_remote_no_priv_err" -> strayReply(line);
                case "icm_qp_init_err", "icm_qp_rtr_err", "icm_qp_rts_err", "icm_send_rep_err" -> withdrawn(line, id);
                case "icm_mad_send_err" ->
                    add(
                            Symptom.CM_TIMEOUT,
                            line,
                            "a message went unanswered in " + line.field("state"),
                            peers("no-answer", "the peer did not answer"));
                case "icm_send_dup_req", "icm_send_dup_rep" -> {
                    if (line.field("state").startsWith("MRA")) {
                        add(
                                Symptom.ODDITY,
                                line,
                                "id " + id + " answered a repeated message with an MRA",
                                Cause.root("slow-accept", "the consumer here was slow to answer"));
                    }
                }
                case "cm_event_handler" -> event(line);
                default -> {}
            }
        }
        return failures;
    }

    private void sentReject(TraceLine line, String id) {
        TraceLine request = requests.get(id);
        String said = "id %s sent %s".formatted(id, line.field("reason"));
        if (!failed.add(id)) {
            return;
        }
        if (!line.field("reason").equals("REJ_TIMEOUT")) {
            add(
                    Symptom.REJECT,
                    line,
                    said,
                    Cause.root("closed-by-app", "the consumer here rejected a connection, or destroyed its id"));
        } else if (request != null && line.time() - request.time() < AT_ONCE) {
            add(
                    Symptom.REJECT,
                    line,
                    said,
                    abandoned()
                            .ledTo(
                                    "withdrawn",
                                    () -> "it was destroyed %s after its REQ, before any answer could come"
                                            .formatted(Quantities.span(line.time() - request.time()))));
        } else {
            add(
                    Symptom.REJECT,
                    line,
                    said,
                    peers("no-answer", "the peer did not answer")
                            .ledTo(
                                    "withdrawn",
                                    () -> "it was destroyed while it waited for a REP"
                                            + (request == null
                                                    ? ""
                                                    : ", " + Quantities.span(line.time() - request.time())
                                                            + " after its REQ")));
        }
    }

    private static Cause abandoned() {
        return Cause.root(
                        "connect-abandoned",
                        "connects were abandoned as their REQs left",
                        () -> "its owner had already given up, as when one deadline covers address, route and connect")
                .remedy(
                        "give the active side more time; the peer will see EINVAL on the id, and should take it as a cancelled connect");
    }

    /**
     * Explains a REJ for a request. A missing listener and a stale connection leave the same two lines, but a stale
     * connection is also taken down between them.
     */
    private void issuedReject(TraceLine line, int index) {
        Optional<TraceLine> next = lines.stream()
                .skip(index + 1L)
                .filter(later -> later.name().matches("icm_(send_dreq|dreq_skipped|no_listener_err|staleconn_err)"))
                .findFirst();
        String said = "the request of id " + line.field("local_id") + " was refused";
        add(
                Symptom.REJECT,
                line,
                said,
                next.isEmpty()
                        ? Cause.UNKNOWN
                        : next.get().name().equals("icm_no_listener_err")
                                ? Cause.root("no-listener", "nobody listened for the service")
                                : stale());
    }

    private static Cause stale() {
        return Cause.root("stale-connection", "an older connection still held the same QP number")
                .remedy("retry after the reject");
    }

    /** Explains a REP for an id that no longer exists. The tracepoint shows that id as {@code remote_id}. */
    private void strayReply(TraceLine line) {
        String id = line.field("remote_id");
        TraceLine request = requests.get(id);
        boolean repeated = lines.stream()
                .anyMatch(other -> other.name().equals("icm_send_dup_rep")
                        && other.field("local_id").equals(id));
        if (!repeated) {
            Optional<Failure> reject = failures.stream()
                    .filter(failure -> failure.cause().words().get().startsWith("id " + id + " sent"))
                    .findFirst();
            add(
                    Symptom.ODDITY,
                    line,
                    "a REP came for id " + id + ", which was gone",
                    request == null || reject.isEmpty()
                            ? Cause.UNKNOWN
                            : reject.get()
                                    .cause()
                                    .ledTo(
                                            "rej-overtaken",
                                            () -> "the peer had accepted the request without acting on the REJ"));
        }
    }

    private void withdrawn(TraceLine line, String id) {
        if (failed.add(id)) {
            add(
                    Symptom.FAILED_ATTEMPT,
                    line,
                    "a call on id " + id + " failed with EINVAL",
                    line.field("state").equals("IDLE")
                            ? peers("peer-withdrew", "the peer withdrew its request")
                                    .ledTo("rejected", () -> "a REJ had made the id IDLE")
                            : Cause.UNKNOWN);
        }
    }

    private void event(TraceLine line) {
        Matcher event = CM_EVENT.matcher(line.rest());
        if (!event.find() || !event.group(1).matches("REJECTED|UNREACHABLE|.*_ERROR")) {
            return;
        }
        int status = Integer.parseInt(event.group(2));
        Cause cause = switch (event.group(1) + " " + status) {
            case "REJECTED 8" -> Cause.root("no-listener", "nobody listened for the service");
            case "REJECTED 10" -> stale();
            case "REJECTED 4" -> peers("peer-withdrew", "the peer withdrew its request");
            case "REJECTED 28" ->
                peers("peer-rejected", "the peer's consumer rejected the connection, or destroyed its id");
            case "ADDR_ERROR -110" -> peers("no-arp-answer", "nobody answered for the address");
            case "ROUTE_ERROR -110" -> peers("no-sa-answer", "the subnet administrator did not answer");
            case "UNREACHABLE -110" -> peers("no-answer", "the peer did not answer");
            default -> Cause.UNKNOWN;
        };
        add(
                event.group(1).equals("REJECTED") ? Symptom.FAILED_ATTEMPT : Symptom.CM_ERROR,
                line,
                "rdma_cm id %s, for %s, got %s with status %s"
                        .formatted(line.field("cm.id"), line.field("dst"), event.group(1), status),
                cause);
    }

    private static Cause peers(String kind, String summary) {
        return Cause.root(kind, summary, () -> summary + "; why, this side's trace cannot show");
    }

    private void add(Symptom symptom, TraceLine line, String said, Cause cause) {
        failures.add(new Failure(
                symptom,
                line.name(),
                line.time(),
                line.source(),
                cause.ledTo(line.name(), () -> said + " at " + Quantities.at(line.time()))));
    }
}
