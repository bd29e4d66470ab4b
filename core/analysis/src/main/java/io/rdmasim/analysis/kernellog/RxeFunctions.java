package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Intervals;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import org.jspecify.annotations.Nullable;

/** Reads the calls of rxe, the software RoCE driver, in a function trace. */
final class RxeFunctions implements DriverLog {
    /** Fewer packets than this may just be the stragglers of a connection that has closed. */
    private static final int MANY_DROPS = 3;

    private static final int MAX_RETRIES = 7;

    private final Diagnosis diagnosis;
    private long received;
    private long accepted;

    /** The packet that has arrived and has not been queued for a QP so far. */
    private @Nullable LogLine arrived;

    /** The longest run of packets that no QP took, and the present one. */
    private Drops longest = new Drops();

    private Drops drops = longest;

    private @Nullable LogLine queued;
    private boolean answered;
    private boolean copied;

    /** The responder's latest error, which waits for the count of the completions that it flushes. */
    private @Nullable Occurrence error;

    private long flushed;

    private static final class Drops {
        final Intervals gaps = new Intervals();

        @Nullable
        LogLine first;

        @Nullable
        LogLine last;

        long count;

        void add(LogLine packet) {
            if (last == null) {
                first = packet;
            } else {
                packet.nanosSince(last).ifPresent(gaps::add);
            }
            last = packet;
            count++;
        }
    }

    RxeFunctions(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    @Override
    public String name() {
        return "rxe";
    }

    @Override
    public @Nullable String read(LogLine line) {
        if (line.form() != LogLine.Form.FUNCTION) {
            return null;
        }
        switch (line.name()) {
            case "rxe_rcv" -> {
                dropArrived();
                arrived = line;
                received++;
                return "a packet arrives";
            }
            case "rxe_resp_queue_pkt", "rxe_comp_queue_pkt" -> {
                reportError();
                accepted++;
                arrived = null;
                drops = new Drops();
                queued = line;
                answered = false;
                copied = false;
                return "a QP takes the packet";
            }
            case "rxe_xmit_packet", "rxe_prepare", "rxe_init_packet", "rxe_send" -> answered = true;
            case "rxe_mr_copy", "rxe_mem_copy" -> copied = true;
            case "rxe_cq_post" -> flushed++;
            case "rxe_qp_error" -> {
                qpError(line);
                return "the QP enters the error state";
            }
            default -> {
                return line.name().startsWith("rxe_") ? "" : null;
            }
        }
        return "";
    }

    @Override
    public void finish() {
        reportError();
        dropArrived();
        diagnosis.shown("rxe received %s, and %s seen to reach a QP"
                .formatted(
                        Words.counted(received, "packet"), Words.number(accepted) + (accepted == 1 ? " is" : " are")));
        if (longest.first != null && longest.count >= MANY_DROPS) {
            reportDrops(longest.first);
        }
        diagnosis.notShown(
                "arguments or results, such as ids, QP numbers and statuses, or the calls that were inlined or filtered out");
    }

    private void dropArrived() {
        if (arrived != null) {
            drops.add(arrived);
            longest = drops.count > longest.count ? drops : longest;
            arrived = null;
        }
    }

    private void reportDrops(LogLine first) {
        boolean regular = longest.gaps.isRegular();
        Occurrence occurrence = new Occurrence(Problem.PACKETS_NOT_ACCEPTED, first.place())
                .shown("%s in a row entered rxe_rcv and were not queued for a QP%s"
                        .formatted(
                                Words.counted(longest.count, "packet"),
                                regular ? ", one every " + Words.span(longest.gaps.median()) : ""))
                .inferred(
                        accepted > 0
                                ? "their QP did not exist or was not ready to receive, or they failed a check of address or key"
                                : "no QP was ready for them, unless the trace's filter leaves out rxe_resp_queue_pkt");
        if (regular) {
            occurrence.inferred("they are retransmissions of a single packet, with timeout %s%s"
                    .formatted(
                            Intervals.timeout(longest.gaps.impliedTimeout()),
                            longest.count > MAX_RETRIES + 1
                                    ? " and a retry_cnt of 7, which rxe takes as without end"
                                    : ""));
        }
        diagnosis.add(occurrence.notShown("who sent them, or what they held"));
    }

    private void qpError(LogLine line) {
        reportError();
        String caller = line.text();
        if (caller.matches("rxe_(responder|receiver)") && queued != null) {
            flushed = 0;
            error = new Occurrence(answered ? Problem.QP_ERROR : Problem.SILENT_QP_ERROR, line.place())
                    .shown("the responder called rxe_qp_error %s it was given a packet".formatted(line.after(queued)))
                    .shown("between the two, the trace has %s that copies data and %s that sends a reply"
                            .formatted(copied ? "a call" : "no call", answered ? "one" : "none"))
                    .inferred(
                            copied
                                    ? "the request failed while it was carried out"
                                    : "the request failed a check of its opcode, access rights, key or length")
                    .notShown("which check failed, or what the program read from its CQ");
            if (!answered) {
                error.inferred("the requester was not told, so it retries until its count runs out");
            }
        } else if (!caller.isEmpty() && !caller.equals("rxe_qp_from_attr")) {
            diagnosis.add(new Occurrence(Problem.QP_ERROR, line.place())
                    .shown(caller + " called rxe_qp_error")
                    .notShown("the status of the work request that failed"));
        } else if (caller.isEmpty()) {
            diagnosis.notShown(
                    "who called rxe_qp_error, and so whether that was a failure or the program's own doing; record the callers too");
        }
    }

    private void reportError() {
        if (error != null) {
            diagnosis.add(
                    flushed == 0
                            ? error
                            : error.shown("the trace then has " + Words.counted(flushed, "completion"))
                                    .inferred(
                                            "those are its posted work requests, flushed with status 5 (WR_FLUSH_ERR)"));
            error = null;
        }
    }
}
