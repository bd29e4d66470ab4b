package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.api.WcStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decodes the status of a work completion that a driver has logged. */
final class Completions {
    /** The statuses that follow those of {@link WcStatus}, which the model never gives. */
    private static final List<String> RARE = List.of(
            "LOC_RDD_VIOL_ERR",
            "REM_INV_RD_REQ_ERR",
            "REM_ABORT_ERR",
            "INV_EECN_ERR",
            "INV_EEC_STATE_ERR",
            "FATAL_ERR",
            "RESP_TIMEOUT_ERR",
            "GENERAL_ERR");

    private Completions() {}

    /** Formats a status, as in "status 12 (RETRY_EXC_ERR)". */
    static String describe(int status) {
        int rare = status - WcStatus.values().length;
        return "status " + status
                + known(status)
                        .map(name -> " (" + name + ")")
                        .orElse(rare >= 0 && rare < RARE.size() ? " (" + RARE.get(rare) + ")" : "");
    }

    /** Explains the failure of some {@code work}, such as "a send on ib0". */
    static Occurrence explain(int status, String work, Place place) {
        Occurrence occurrence = switch (known(status).orElse(WcStatus.SUCCESS)) {
            case RETRY_EXC_ERR ->
                new Occurrence(Problem.RETRIES_UNANSWERED, place)
                        .inferred("the peer acknowledged neither the request nor any retry")
                        .notShown("whether the path was down, the peer had gone, or its QP was not ready");
            case RNR_RETRY_EXC_ERR ->
                new Occurrence(Problem.RECEIVER_NOT_READY, place)
                        .inferred(
                                "the peer was reachable, and answered with an RNR NAK because it had no receive posted")
                        .notShown("why the peer had no receive posted");
            case REM_INV_REQ_ERR ->
                new Occurrence(Problem.INVALID_REQUEST, place)
                        .notShown("which of the peer's checks failed: access flags, length, MTU or READ depth");
            case REM_ACCESS_ERR ->
                new Occurrence(Problem.REMOTE_ACCESS, place)
                        .notShown("whether the R_Key, the range or the access rights were wrong");
            case REM_OP_ERR ->
                new Occurrence(Problem.REMOTE_OPERATION, place)
                        .notShown("what failed at the peer; its own log may say");
            case WR_FLUSH_ERR ->
                new Occurrence(Problem.FLUSHED, place)
                        .notShown("what put the QP into the error state: an earlier error, or an ordinary disconnect");
            case LOC_LEN_ERR ->
                new Occurrence(Problem.COMPLETION_ERROR, place)
                        .inferred("a message did not fit its buffer, or was longer than the port allows");
            case LOC_PROT_ERR ->
                new Occurrence(Problem.COMPLETION_ERROR, place)
                        .inferred("a local buffer was not covered by a valid L_Key with the right access");
            default -> new Occurrence(Problem.COMPLETION_ERROR, place);
        };
        return occurrence.shown(work + " failed with " + describe(status));
    }

    private static Optional<WcStatus> known(int status) {
        return Stream.of(WcStatus.values())
                .filter(candidate -> candidate.number() == status)
                .findFirst();
    }
}
