package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.List;
import java.util.Optional;

/** Why a responder would not take a request. */
final class ReceiverCauses {
    private final History history;
    private final Blows blows;

    ReceiverCauses(History history, Blows blows) {
        this.history = history;
        this.blows = blows;
    }

    /** For an {@code rc.refused}. */
    Cause ofRefusal(Occurrence refusal) {
        String host = history.name(refusal);
        long bytes = refusal.get("bytes");
        long mtu = refusal.get("mtu");
        String verdict = refusal.label("verdict");
        Cause cause = ofRing(history.nodeIn(refusal, "peer"), refusal.time()).orElseGet(() -> {
            if (bytes > mtu || (bytes > 0 && bytes != mtu && refusal.get("last") == 0)) {
                return Cause.root(
                                "mtu-mismatch",
                                "the two queue pairs have different path MTUs",
                                () -> "the packet carried %s bytes, and the path MTU of the QP on %s is %s"
                                        .formatted(bytes, host, mtu))
                        .remedy("give both sides the same MTU");
            }
            return switch (verdict) {
                case "ACCESS_VIOLATION" -> stated("bad-rkey", "a request's key does not allow its access");
                case "RECEIVE_TOO_SMALL" ->
                    stated("receive-too-small", "a message is longer than the receive that it took");
                case "RECEIVE_NOT_WRITABLE", "RECEIVE_UNUSABLE" ->
                    stated("bad-receive", "a posted receive cannot hold the message");
                case "COMPLETION_LOST" -> stated("cq-overrun", "a completion queue overran");
                default -> stated("invalid-request", "a request is one that the peer's queue pair does not allow");
            };
        });
        return cause.led(
                "refused",
                () -> "%s refused PSN %s at %s: %s"
                        .formatted(host, Words.hex(refusal.get("psn")), Words.at(refusal.time()), verdict));
    }

    /** For an {@code rc.not_ready}. */
    Cause ofEmptyQueue(Occurrence nak) {
        String host = history.name(nak);
        long srq = nak.get("srq");
        boolean longWait = nak.get("wait") >= 100 * Time.MILLISECOND;
        List<Occurrence> losses = history.of("clue.receives_lost", nak.node(), 0, nak.time()).stream()
                .filter(loss -> loss.get("srq") == srq)
                .toList();
        Cause cause = blows.during(nak.node(), nak.time(), nak.time(), "pause", "restart")
                .map(blows::causeOf)
                .orElseGet(() -> {
                    if (!losses.isEmpty()) {
                        return Cause.root(
                                        "srq-starved",
                                        "a shared receive queue on " + host + " has lost its buffers",
                                        () -> losses.stream()
                                                        .mapToLong(loss -> loss.get("count"))
                                                        .sum()
                                                + " buffers had gone with queue pairs that were destroyed undrained")
                                .remedy("drain a queue pair before destroying it");
                    }
                    if (srq != 0) {
                        return Cause.root(
                                        "srq-drained",
                                        "the shared receive queue on " + host + " ran dry",
                                        () -> "the process held all of that queue's buffers")
                                .remedy("make the shared queue deeper, or keep less in flight");
                    }
                    return longWait
                            ? Cause.root(
                                            "rnr-timer",
                                            "receives ran out, and each RNR wait is long",
                                            () ->
                                                    "the sender got ahead of the posted receives, and min_rnr_timer %s means %s"
                                                            .formatted(nak.get("timer"), Words.span(nak.get("wait"))))
                                    .remedy("set a short min_rnr_timer, or post as many receives as can be in flight")
                            : stated("no-receive", "a process posted no receive");
                });
        return cause.led(
                "rnr",
                () -> "%s had no receive posted%s at %s, and asked for a wait of %s"
                        .formatted(
                                host,
                                srq == 0 ? "" : " on its shared queue",
                                Words.at(nak.time()),
                                Words.span(nak.get("wait"))));
    }

    /** If the host's driver has read something else from a ring than was written to it. */
    Optional<Cause> ofRing(int host, long until) {
        return history.last("clue.request_altered", host, until, any -> true)
                .map(clue -> Cause.root(
                                "ring-layout-mismatch",
                                "library and driver disagree on a ring's layout",
                                () -> "the driver on %s read the request %s bytes from where the library wrote it"
                                        .formatted(
                                                history.name(clue),
                                                Math.abs(clue.get("read_at") - clue.get("written_at"))))
                        .remedy("use a library that matches the kernel"));
    }

    static Cause stated(String kind, String summary) {
        return Cause.root(kind, summary, () -> summary);
    }
}
