package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_PAUSE;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.RcEvent;
import java.util.List;
import java.util.Optional;

/** Explains why a responder would not take a request. */
final class ReceiverCauses {
    private final History history;
    private final NodeFaults faults;

    ReceiverCauses(History history, NodeFaults faults) {
        this.history = history;
        this.faults = faults;
    }

    Cause ofRefusal(RcEvent.RequestRefused refusal) {
        String host = history.name(refusal);
        long bytes = refusal.bytes();
        long mtu = refusal.mtu();
        RcEvent.Refusal verdict = refusal.verdict();
        Cause cause = ofRing(history.peerOf(refusal), refusal.time()).orElseGet(() -> {
            if (bytes > mtu || (bytes > 0 && bytes != mtu && !refusal.last())) {
                return Cause.root(
                                "mtu-mismatch",
                                "the two queue pairs have different path MTUs",
                                () -> "the packet carried %s bytes, and the path MTU of the QP on %s is %s"
                                        .formatted(bytes, host, mtu))
                        .remedy("give both sides the same MTU");
            }
            return switch (verdict) {
                case ACCESS_VIOLATION -> Cause.root("bad-rkey", "a request's key does not allow its access");
                case RECEIVE_TOO_SMALL ->
                    Cause.root("receive-too-small", "a message is longer than the receive that it took");
                case RECEIVE_NOT_WRITABLE, RECEIVE_UNUSABLE ->
                    Cause.root("bad-receive", "a posted receive cannot hold the message");
                case COMPLETION_LOST -> Cause.root("cq-overrun", "a completion queue overran");
                case INVALID_REQUEST ->
                    Cause.root("invalid-request", "a request is one that the peer's queue pair does not allow");
            };
        });
        return cause.ledTo(
                "refused",
                () -> "%s refused PSN %s at %s: %s"
                        .formatted(host, Quantities.hex(refusal.psn()), Quantities.at(refusal.time()), verdict));
    }

    Cause ofEmptyQueue(RcEvent.NotReady nak) {
        String host = history.name(nak);
        long srq = nak.srq();
        boolean longWait = nak.rnrWait() >= 100 * Time.MILLISECOND;
        List<EvidenceEvent.ReceivesLost> losses =
                history.of(EvidenceEvent.ReceivesLost.class, nak.node(), 0, nak.time()).stream()
                        .filter(loss -> loss.srq() == srq)
                        .toList();
        Cause cause = faults.during(nak.node(), nak.time(), nak.time(), PROCESS_PAUSE, PROCESS_EXIT)
                .map(faults::causeOf)
                .orElseGet(() -> {
                    if (!losses.isEmpty()) {
                        return Cause.root(
                                        "srq-starved",
                                        "a shared receive queue on " + host + " has lost its buffers",
                                        () -> losses.stream()
                                                        .mapToLong(loss -> loss.count())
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
                                                            .formatted(nak.timer(), Quantities.span(nak.rnrWait())))
                                    .remedy("set a short min_rnr_timer, or post as many receives as can be in flight")
                            : Cause.root("no-receive", "a process posted no receive");
                });
        return cause.ledTo(
                "rnr",
                () -> "%s had no receive posted%s at %s, and asked for a wait of %s"
                        .formatted(
                                host,
                                srq == 0 ? "" : " on its shared queue",
                                Quantities.at(nak.time()),
                                Quantities.span(nak.rnrWait())));
    }

    /**
     * Explains a failure by a ring entry that was read differently from how it was written. The result is empty if the
     * host has seen none.
     */
    Optional<Cause> ofRing(int host, long until) {
        return history.last(EvidenceEvent.RequestAltered.class, host, until, any -> true)
                .map(altered -> Cause.root(
                                "ring-layout-mismatch",
                                "library and driver disagree on a ring's layout",
                                () -> "the driver on %s read the request %s bytes from where the library wrote it"
                                        .formatted(history.name(altered), altered.offset()))
                        .remedy("use a library that matches the kernel"));
    }
}
