package io.rdmasim.analysis.evidence;

import io.rdmasim.sim.wire.CmRej;
import java.util.List;

/** The reasons that a REJ can give, and what each says about its sender. */
public final class Rejects {
    /** From reason 1 on, in the words that Linux logs (ibcm_reject_msg). */
    private static final List<String> NAMES = List.of(("no QP,no EEC,no resources,timeout,unsupported,invalid comm ID,"
                    + "invalid comm instance,invalid service ID,invalid transport type,stale conn,RDC not exist,invalid GID,"
                    + "invalid LID,invalid SL,invalid traffic class,invalid hop limit,invalid packet rate,invalid alt GID,"
                    + "invalid alt LID,invalid alt SL,invalid alt traffic class,invalid alt hop limit,invalid alt packet rate,"
                    + "port CM redirect,port redirect,invalid MTU,insufficient resp resources,consumer defined,invalid RNR retry,"
                    + "duplicate local comm ID,invalid class version,invalid flow label,invalid alt flow label")
            .split(",", -1));

    private Rejects() {}

    /** Formats a reason, as in "reason 8 (invalid service ID)". */
    public static String describe(int reason) {
        return "reason " + reason + (reason >= 1 && reason <= NAMES.size() ? " (" + NAMES.get(reason - 1) + ")" : "");
    }

    /** Explains a REJ that the peer sent. The caller adds how the evidence shows it. */
    public static Occurrence explain(int reason, Place place) {
        return switch (reason) {
            case CmRej.INVALID_SERVICE_ID ->
                new Occurrence(Problem.NO_LISTENER, place)
                        .notShown(
                                "whether the server had not started, had gone, or listens on another port or address");
            case CmRej.STALE_CONNECTION ->
                new Occurrence(Problem.STALE_CONNECTION, place)
                        .inferred(
                                "the rejecting side still held a connection to this QP number; Linux takes that one down, so a later attempt can succeed");
            case CmRej.TIMEOUT ->
                new Occurrence(Problem.PEER_WITHDREW, place)
                        .inferred("the sender of the REJ destroyed its id while it waited for an answer")
                        .inferred("on Linux, rdma_create_qp and rdma_accept then fail with EINVAL on the passive side")
                        .notShown("why the sender gave up");
            case CmRej.CONSUMER_DEFINED ->
                new Occurrence(Problem.PEER_REJECTED, place)
                        .notShown(
                                "whether the peer's program called rdma_reject or destroyed its id; Linux sends reason 28 for both");
            default -> new Occurrence(Problem.PEER_REJECTED, place);
        };
    }
}
