package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Rejects;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.CmRej;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads ib_cm's calls in a function trace. Such a trace has no arguments, so a REJ's reason follows from the calls before it. */
final class CmFunctions implements DriverLog {
    private final Diagnosis diagnosis;

    /** The last of cm_match_req's checks that each thread has reached for the REQ that it is handling. */
    private final Recent<String> checks = new Recent<>();

    private final Map<String, Long> counts = new LinkedHashMap<>();
    private @Nullable LogLine first;

    /** A REJ that was issued at the check for a stale connection. It is reported once the trace shows what came after. */
    private @Nullable LogLine stale;

    private boolean tracesListenerLookup;

    CmFunctions(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    @Override
    public String name() {
        return "cm";
    }

    @Override
    public @Nullable String read(LogLine line) {
        if (line.form() != LogLine.Form.FUNCTION
                || !line.name().matches("cm_.*|ib_\\w*_cm_.*|ib_cm_.*|cma_.*|ucma_.*")) {
            return null;
        }
        if (first == null) {
            first = line;
        }
        switch (line.name()) {
            case "cm_req_handler" -> {
                checks.put(line.task(), line.name());
                return count("REQ received");
            }
            case "cm_insert_remote_qpn" -> checks.put(line.task(), line.name());
            case "cm_find_listen" -> {
                tracesListenerLookup = true;
                checks.put(line.task(), line.name());
            }
            case "cm_issue_rej" -> {
                issued(line);
                return count("REJ sent");
            }
            case "cm_enter_timewait" -> reportStale(line);
            case "ib_send_cm_rej" -> {
                diagnosis.add(new Occurrence(Problem.CLOSED_BY_APP, line.place())
                        .shown("ib_send_cm_rej was called" + (line.text().isEmpty() ? "" : " by " + line.text()))
                        .notShown("the REJ's reason"));
                return count("REJ sent");
            }
            case "cm_rej_handler" -> {
                diagnosis.add(new Occurrence(Problem.PEER_REJECTED, line.place())
                        .shown("cm_rej_handler ran, so a REJ arrived")
                        .notShown("the REJ's reason"));
                return count("REJ received");
            }
            case "ib_send_cm_req", "ib_send_cm_rep", "ib_send_cm_rtu", "ib_send_cm_dreq", "ib_send_cm_drep" -> {
                return count(line.name().substring("ib_send_cm_".length()).toUpperCase(Locale.ROOT) + " sent");
            }
            default -> {}
        }
        return "";
    }

    @Override
    public void finish() {
        reportStale(null);
        if (first != null && !counts.isEmpty()) {
            diagnosis.shown("ib_cm's calls from %s on: %s".formatted(first.place(), Words.tally(counts)));
        }
        diagnosis.notShown(
                "arguments or results, such as ids, QP numbers and statuses, or the calls that were inlined or filtered out");
    }

    private String count(String what) {
        counts.merge(what, 1L, Long::sum);
        return what;
    }

    private void issued(LogLine line) {
        reportStale(null);
        String check = checks.remove(line.task());
        if ("cm_insert_remote_qpn".equals(check)) {
            stale = line;
        } else if ("cm_find_listen".equals(check)) {
            diagnosis.add(Rejects.explain(CmRej.INVALID_SERVICE_ID, line.place())
                    .shown("cm_issue_rej followed cm_find_listen")
                    .inferred("so the REJ had " + Rejects.describe(CmRej.INVALID_SERVICE_ID)));
        } else {
            diagnosis.add(unexplained(line));
        }
    }

    /** Reports the pending REJ, if there is one. {@code timewait} is the next connection to enter timewait. */
    private void reportStale(@Nullable LogLine timewait) {
        LogLine reject = stale;
        stale = null;
        if (reject == null) {
            return;
        }
        if (!tracesListenerLookup) {
            diagnosis.add(unexplained(reject));
            return;
        }
        Occurrence occurrence = new Occurrence(Problem.STALE_CONNECTION, reject.place())
                .shown("cm_issue_rej followed cm_insert_remote_qpn, before any listener was looked for")
                .inferred(
                        "so the REJ had %s: the peer had reused the QP number of a connection that this side still held"
                                .formatted(Rejects.describe(CmRej.STALE_CONNECTION)))
                .notShown("the QP number, or what the peer did");
        if (timewait != null) {
            occurrence
                    .shown("a connection entered timewait %s the REJ, at %s"
                            .formatted(timewait.after(reject), timewait.place()))
                    .inferred(
                            "if that was the old connection, the REQ was only so much too early: Linux frees the QP number on entering timewait, not on leaving it");
        }
        diagnosis.add(occurrence);
    }

    private static Occurrence unexplained(LogLine reject) {
        return new Occurrence(Problem.CM_ERROR, reject.place())
                .shown("ib_cm refused a message by itself, in cm_issue_rej")
                .notShown(
                        "whether nobody listened or the connection was stale; a trace of all cm_* functions tells them apart");
    }
}
