package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_PAUSE;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.VerbsEvent;
import java.util.Optional;

/** Explains why a responder would not take a request. */
final class ReceiverCauses {
    private final History history;
    private final NodeFaults faults;
    private final CheckCauses checks;

    ReceiverCauses(History history, NodeFaults faults) {
        this.history = history;
        this.faults = faults;
        checks = new CheckCauses(history);
    }

    Cause ofRefusal(RcEvent.RequestRefused refusal) {
        String host = history.name(refusal);
        long bytes = refusal.bytes();
        long mtu = refusal.mtu();
        RcEvent.Refusal verdict = refusal.verdict();
        End end = history.endOf(refusal);
        Cause cause = ofRing(end.mirrored(), refusal.time())
                .or(() -> verdict == RcEvent.Refusal.COMPLETION_LOST
                        ? Optional.of(ofOverrun(end, refusal.time()))
                        : checks.failedBy(end, refusal.time()).map(checks::of))
                // A run of release 0.1.0 has the verdict, but not the check.
                .orElseGet(() -> {
                    if (bytes > mtu || (bytes > 0 && bytes != mtu && !refusal.last())) {
                        return Cause.root(
                                        Root.MTU_MISMATCH,
                                        () -> "the packet carried %s bytes, and the path MTU of the QP on %s is %s"
                                                .formatted(bytes, host, mtu))
                                .remedy(Remedy.SAME_MTU);
                    }
                    return switch (verdict) {
                        case ACCESS_VIOLATION -> Cause.root("bad-rkey", "a request's key does not allow its access");
                        case RECEIVE_TOO_SMALL -> Cause.root(Root.RECEIVE_TOO_SMALL);
                        case RECEIVE_NOT_WRITABLE, RECEIVE_UNUSABLE ->
                            Cause.root("bad-receive", "a posted receive cannot hold the message");
                        case COMPLETION_LOST -> Cause.root(Root.CQ_OVERRUN);
                        case INVALID_REQUEST -> Cause.root(Root.INVALID_REQUEST);
                    };
                });
        return cause.ledTo(
                "refused",
                () -> "%s refused PSN %s at %s: %s"
                        .formatted(host, Words.hex(refusal.psn()), Quantities.at(refusal.time()), verdict));
    }

    Cause ofEmptyQueue(RcEvent.NotReady nak) {
        String host = history.name(nak);
        long srq = nak.srq();
        boolean longWait = nak.rnrWait() >= 100 * Time.MILLISECOND;

        Cause cause = faults.during(nak.node(), nak.time(), nak.time(), PROCESS_PAUSE, PROCESS_EXIT)
                .map(faults::causeOf)
                .or(() -> ofLostBuffers(nak.node(), srq, nak.time()))
                .orElseGet(() -> {
                    if (srq != 0) {
                        return Cause.root(
                                        "srq-drained",
                                        "the shared receive queue on " + host + " ran dry",
                                        () -> "the process held all of that queue's buffers")
                                .remedy(Remedy.SRQ_DEPTH);
                    }
                    return longWait
                            ? Cause.root(
                                            "rnr-timer",
                                            "receives ran out, and each RNR wait is long",
                                            () ->
                                                    "the sender got ahead of the posted receives, and min_rnr_timer %s means %s"
                                                            .formatted(nak.timer(), Quantities.span(nak.rnrWait())))
                                    .remedy(Remedy.RNR_TIMER)
                            : Cause.root(Root.NO_RECEIVE);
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

    /** Explains a shared receive queue by the buffers that it has lost up to a time. The result is empty if it lost none. */
    Optional<Cause> ofLostBuffers(int host, long srq, long until) {
        long lost = history.of(EvidenceEvent.ReceivesLost.class, host, 0, until).stream()
                .filter(loss -> loss.srq() == srq)
                .mapToLong(EvidenceEvent.ReceivesLost::count)
                .sum();
        return lost == 0
                ? Optional.empty()
                : Optional.of(Cause.root(
                                "srq-starved",
                                "a shared receive queue on " + history.name(host) + " has lost its buffers",
                                () -> lost + " buffers had gone with queue pairs that were destroyed undrained")
                        .remedy(Remedy.DRAIN));
    }

    Cause ofOverrun(End end, long time) {
        return faults.during(end.node(), time, time, PROCESS_PAUSE)
                .map(faults::causeOf)
                .or(() -> checks.failedBy(end, time)
                        .filter(failed -> failed.check() == VerbsEvent.Check.CQ_DEPTH)
                        .map(checks::of))
                .orElseGet(() -> Cause.root(Root.CQ_OVERRUN));
    }

    /** Explains a failure by a request of this side that the driver read differently from how it was written. */
    Optional<Cause> ofRing(End end, long until) {
        return history.last(
                        EvidenceEvent.RequestAltered.class, end.node(), until, altered -> altered.qpn() == end.qpn())
                .map(this::ofRing);
    }

    /** Explains a failure of a host by any ring entry that was misread there. */
    Optional<Cause> ofRings(int host, long until) {
        return history.last(EvidenceEvent.RequestAltered.class, host, until, any -> true)
                .map(this::ofRing)
                .or(() -> history.last(EvidenceEvent.CompletionAltered.class, host, until, any -> true)
                        .map(this::ofRing))
                .map(Cause::inferred);
    }

    Cause ofRing(EvidenceEvent.RingAltered altered) {
        String format = altered instanceof EvidenceEvent.RequestAltered
                ? "the driver on %s read the request %s bytes from where the library wrote it"
                : "the library on %s read the completion %s bytes from where the driver wrote it";
        return Cause.root(
                        "ring-layout-mismatch",
                        "library and driver disagree on a ring's layout",
                        () -> format.formatted(history.name(altered), altered.offset()))
                .remedy(Remedy.MATCH_LIBRARY);
    }
}
