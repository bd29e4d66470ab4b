package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Intervals;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** Puts into words what went wrong for one requester. */
final class TransportProblems {
    /** The most retries that a QP's three-bit counts can ask for. */
    private static final int MAX_RETRIES = 7;

    /** A retransmission that comes sooner than this is hardly the work of a timer. */
    private static final long PROMPT_NANOS = 500_000;

    private static final String WHY_SILENT =
            "why there was no answer: a lost packet, a wrong address or P_Key, and a peer's QP that is gone, in ERR or not yet in RTR all look the same";

    private final Diagnosis diagnosis;
    private final String target;
    private int ackTimeout = Fields.CUT;
    private int retryCount = Fields.CUT;
    private int rnrRetry = Fields.CUT;
    private boolean uncertain;

    TransportProblems(Diagnosis diagnosis, RdmaPacket first) {
        this.diagnosis = diagnosis;
        target = first.destination() + " QP " + Words.hex(first.destQp());
    }

    /** Takes the settings that the handshake gave this requester. */
    void agreed(Management.Terms req, Management.Terms peers) {
        ackTimeout = req.ackTimeout();
        retryCount = req.retryCount();
        rnrRetry = peers.rnrRetry();
    }

    /** Notes that a response was given to this requester although it fitted another too. */
    void doubtResponses() {
        uncertain = true;
    }

    static String nakName(int syndrome) {
        return switch (syndrome) {
            case Syndrome.NAK_SEQUENCE -> "PSN sequence error";
            case Syndrome.NAK_INVALID_REQUEST -> "invalid request";
            case Syndrome.NAK_REMOTE_ACCESS -> "remote access error";
            case Syndrome.NAK_REMOTE_OPERATION -> "remote operational error";
            default -> "an unknown code";
        };
    }

    /** Reports retransmissions that ended well. {@code answer} is null if the requester went on with no answer captured. */
    void timedOut(Stall stall, @Nullable RdmaPacket answer) {
        if (isPrompt(stall)) {
            sentAgain(stall);
            return;
        }
        Occurrence occurrence = retransmissions(Problem.ACK_TIMEOUT, stall)
                .waited((answer == null ? stall.last : answer).nanos() - stall.since);
        if (answer == null) {
            occurrence.inferred("an answer came that the capture lacks, since the requester went on");
        } else {
            occurrence.shown("packet %s answered it, after %s in all"
                    .formatted(answer.number(), Words.span(occurrence.waitNanos())));
        }
        if (stall.count > MAX_RETRIES) {
            occurrence.inferred(endless());
        }
        add(occurrence.notShown(WHY_SILENT));
    }

    void neverAnswered(Stall stall, long end, Ending ending) {
        if (isPrompt(stall)) {
            sentAgain(stall);
            return;
        }
        long interval = stall.waits.median();
        long silence = end - stall.last.nanos();
        Occurrence occurrence = retransmissions(Problem.RETRIES_UNANSWERED, stall)
                .waited(stall.last.nanos() - stall.since)
                .shown("no answer followed, and " + ending.after(silence));
        String failure = "the work request failed with %s at about %s s"
                .formatted(status(WcStatus.RETRY_EXC_ERR), Words.time(stall.last.nanos() + interval));
        if (stall.count > MAX_RETRIES) {
            occurrence.inferred(endless());
        } else if (stall.count == retryCount
                && (retryCount < MAX_RETRIES || ending.isFinal() || silence > 2 * interval)) {
            occurrence.inferred("that used up the REQ's retry count of %s, so %s".formatted(retryCount, failure));
        } else if (stall.count < retryCount) {
            occurrence.shown("the REQ's retry count is " + retryCount);
        } else if (silence > 2 * interval) {
            occurrence.inferred("the requester stopped: unless its program closed the QP, retry_cnt is %s and %s"
                    .formatted(stall.count, failure));
        } else if (!ending.isFinal()) {
            occurrence.inferred("if these are all its retries, retry_cnt is %s and %s".formatted(stall.count, failure));
        }
        add(occurrence.notShown(WHY_SILENT));
    }

    void fellSilent(@Nullable RdmaPacket oldest, RdmaPacket newest, int psn, int count, long waited, Ending ending) {
        add(
                new Occurrence(Problem.UNANSWERED, (oldest == null ? newest : oldest).place())
                        .waited(waited)
                        .shown("the peer had been answering, but not " + unanswered(oldest, psn, count))
                        .shown("nothing was sent again, and " + ending.after(waited))
                        .inferred(
                                "the ACK timeout is longer than that or is 0, or retry_cnt is 0, unless the requester's own QP had been stopped")
                        .notShown(
                                "why the peer stopped: its QP may have been destroyed or have gone to ERR, as after a CQ overrun, or packets were lost"));
    }

    void noAnswerCaptured(
            @Nullable RdmaPacket oldest, RdmaPacket newest, int psn, int count, long waited, Ending ending) {
        add(new Occurrence(Problem.ANSWER_NOT_CAPTURED, (oldest == null ? newest : oldest).place())
                .shown("nothing answered " + unanswered(oldest, psn, count))
                .shown("nothing was sent again, and " + ending.after(waited))
                .inferred(
                        "if nothing more was sent, then timeout is 0 and it waits for ever, or retry_cnt is 0 and it failed with %s, or its program flushed the QP"
                                .formatted(status(WcStatus.RETRY_EXC_ERR)))
                .notShown("whether the capture was stopped too soon, or holds only one direction"));
    }

    void becameReady(Stall stall, RdmaPacket answer) {
        long waited = answer.nanos() - stall.since;
        Occurrence occurrence = rnrNaks(Problem.RNR_WAIT, stall)
                .waited(waited)
                .shown("packet %s acknowledged it, %s after the first NAK"
                        .formatted(answer.number(), Words.span(waited)));
        add(
                stall.mostInARow >= MAX_RETRIES
                        ? occurrence.inferred("rnr_retry is 7, which means without end")
                        : occurrence);
    }

    void neverReady(Stall stall, long end, Ending ending) {
        long silence = end - stall.last.nanos();
        int retries = Math.max(0, stall.sinceAck - 1);
        Occurrence occurrence = rnrNaks(Problem.RECEIVER_NOT_READY, stall)
                .waited(stall.last.nanos() - stall.since)
                .shown("it was never acknowledged, and " + ending.after(silence));
        String failure = "the work request failed with " + status(WcStatus.RNR_RETRY_EXC_ERR);
        if (retries >= MAX_RETRIES || rnrRetry == MAX_RETRIES) {
            occurrence.inferred("rnr_retry is 7, so the requester goes on until a receive is posted");
        } else if (retries == rnrRetry) {
            occurrence.inferred(
                    "that used up the handshake's RNR retry count of %s, so %s".formatted(rnrRetry, failure));
        } else if (retries < rnrRetry) {
            occurrence.shown("the handshake's RNR retry count is " + rnrRetry);
        } else {
            occurrence.inferred("if these are all its tries, rnr_retry is %s and %s".formatted(retries, failure));
        }
        add(occurrence);
    }

    void outOfSequence(RdmaPacket nak, boolean captured) {
        add(new Occurrence(Problem.SEQUENCE_ERROR, nak.place())
                .shown("%s got a later packet while it expected PSN %s, and answered NAK 0x60 (PSN sequence error)"
                        .formatted(target, Words.hex(nak.psn())))
                .inferred(
                        captured
                                ? "that packet is in the capture, so it was lost or overtaken between the capture and the responder"
                                : "that packet is not in the capture, so it was lost or overtaken before it got there, or was never sent")
                .notShown("which link, switch or adapter dropped it"));
    }

    /** Reports a READ that was asked for again. {@code instead} came in the response's place, if the capture lacks it. */
    void lostResponse(RdmaPacket again, @Nullable RdmaPacket instead, long waited) {
        Intervals wait = new Intervals();
        wait.add(waited);
        Occurrence occurrence = new Occurrence(Problem.LOST_RESPONSE, again.place())
                .waited(waited)
                .shown("a READ from %s was asked for again from PSN %s, %s after the last response"
                        .formatted(target, Words.hex(again.psn()), Words.span(waited)));
        if (instead == null) {
            occurrence.inferred(
                    "the responder had got beyond that PSN, so a response was lost on its way to the requester");
        } else {
            occurrence.shown("the response with that PSN is missing, and packet %s has PSN %s in its place"
                    .formatted(instead.number(), Words.hex(instead.psn())));
        }
        if (waited > PROMPT_NANOS) {
            occurrence.inferred("the requester waited for its ACK timeout, which fits timeout "
                    + Intervals.timeout(wait.impliedTimeout()));
        }
        add(occurrence.notShown("where the response was lost"));
    }

    void refused(@Nullable RdmaPacket message, RdmaPacket nak) {
        boolean send = message != null && message.opcode().isSend();
        Occurrence occurrence = switch (nak.syndrome()) {
            case Syndrome.NAK_INVALID_REQUEST ->
                fatal(Problem.INVALID_REQUEST, WcStatus.REM_INV_REQ_ERR, nak)
                        .notShown(
                                "which check failed: "
                                        + (send
                                                ? "the receive may be too small, or the two QPs' MTUs may differ"
                                                : "the QP's access flags may not allow it, the two QPs' MTUs may differ, or more READs and atomics may be outstanding than max_dest_rd_atomic"));
            case Syndrome.NAK_REMOTE_ACCESS ->
                fatal(Problem.REMOTE_ACCESS, WcStatus.REM_ACCESS_ERR, nak)
                        .notShown(
                                "which check failed: the R_Key may be wrong or stale, the range may lie outside the region, or the region may not allow this access");
            case Syndrome.NAK_REMOTE_OPERATION ->
                fatal(Problem.REMOTE_OPERATION, WcStatus.REM_OP_ERR, nak)
                        .notShown("what failed at the responder"
                                + (send ? ": its receive may have a bad L_Key or, on rxe, be too small" : "")
                                + "; its own completion says");
            default -> new Occurrence(Problem.COMPLETION_ERROR, nak.place());
        };
        add(occurrence.shown("%s was refused with NAK %s (%s)"
                .formatted(request(message, nak.psn()), Words.hex(nak.syndrome()), nakName(nak.syndrome()))));
    }

    private static boolean isPrompt(Stall stall) {
        return stall.waits.median() < PROMPT_NANOS && !stall.waits.isRegular();
    }

    private void sentAgain(Stall stall) {
        add(
                new Occurrence(Problem.SENT_AGAIN, stall.first.place())
                        .shown("%s was sent again within %s"
                                .formatted(request(stall.message, stall.psn), Words.span(stall.waits.median())))
                        .notShown(
                                "why: a NAK may be missing from the capture, the network may have copied the packet, or the adapter may retry early"));
    }

    private static Occurrence fatal(Problem problem, WcStatus status, RdmaPacket nak) {
        return new Occurrence(problem, nak.place())
                .inferred("the work request failed with %s, both QPs went to ERR, and their other work was flushed"
                        .formatted(status(status)));
    }

    private Occurrence retransmissions(Problem problem, Stall stall) {
        int implied = stall.waits.impliedTimeout();
        Occurrence occurrence = new Occurrence(problem, stall.first.place())
                .shown("%s was sent %s, %s apart"
                        .formatted(
                                request(stall.message, stall.psn),
                                Words.times(stall.count + 1L),
                                Words.span(stall.waits.median())));
        if (stall.acknowledged) {
            occurrence.inferred("the capture has an earlier answer to it, which was lost further on or came too late");
        }
        if (ackTimeout != Fields.CUT) {
            occurrence.shown("the REQ's ACK timeout is " + Intervals.timeout(ackTimeout)
                    + (implied < ackTimeout ? ", though a program can set its own" : ""));
        }
        return implied == ackTimeout
                ? occurrence
                : occurrence.inferred(
                        "that fits timeout %s, or a lower one that the adapter or the kernel's tick rounds up"
                                .formatted(Intervals.timeout(implied)));
    }

    private Occurrence rnrNaks(Problem problem, Stall stall) {
        Occurrence occurrence = new Occurrence(problem, stall.first.place())
                .shown("%s drew %s with timer code %s (%s)"
                        .formatted(
                                request(stall.message, stall.psn),
                                Words.counted(stall.count, "RNR NAK"),
                                stall.last.syndrome() & 0x1f,
                                Words.span(stall.last.rnrWaitNanos())))
                .notShown("why the receiver's program had no receive posted");
        return stall.waits.isEmpty()
                ? occurrence
                : occurrence.shown(
                        "the requester waited %s before it tried again".formatted(Words.span(stall.waits.median())));
    }

    private String unanswered(@Nullable RdmaPacket oldest, int psn, int count) {
        return request(oldest, psn) + (count > 1 ? " or the " + Words.counted(count - 1L, "PSN") + " after it" : "");
    }

    private String request(@Nullable RdmaPacket message, int psn) {
        String memory = message == null || message.dmaLength() == Fields.CUT
                ? ""
                : " (%s at %s, R_Key %s)"
                        .formatted(
                                Words.counted(message.dmaLength(), "byte"),
                                Words.hex(message.remoteAddress()),
                                Words.hex(message.key()));
        return "the %s with PSN %s to %s%s"
                .formatted(message == null ? "request" : message.operation(), Words.hex(psn), target, memory);
    }

    private static String endless() {
        return "no retry_cnt allows more than 7 retries, so it is 7 and the requester takes that as without end, as rxe does";
    }

    private static String status(WcStatus status) {
        return status + " (" + status.number() + ")";
    }

    private void add(Occurrence occurrence) {
        diagnosis.add(
                uncertain
                        ? occurrence.notShown(
                                "whether the responses are this QP's: others between these hosts use the same PSNs, and their handshakes were not captured")
                        : occurrence);
    }
}
