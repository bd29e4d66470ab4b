package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.Findings;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.IbCmEvent;
import java.util.Optional;
import java.util.function.Supplier;

/** Each occurrence of a finding, traced to its root like any other failure. */
final class KnownPatterns implements Rule {
    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        History history = inquiry.history();
        for (Findings.Occurrence found :
                Findings.occurrences(history.all(EvidenceEvent.class).toList(), history::name)) {
            reasonFor(found, inquiry)
                    .ifPresent(reason -> failures.report(
                            Symptom.FINDING,
                            found.kind().toString(),
                            found.shownBy(),
                            () -> reason.get()
                                    .orElse(Cause.UNKNOWN)
                                    .ledTo(found.kind().toString(), found::facts)));
        }
    }

    /** Returns how to find an occurrence's cause. The result is empty for a finding that is no failure. */
    private static Optional<Supplier<Optional<Cause>>> reasonFor(Findings.Occurrence found, Inquiry inquiry) {
        History history = inquiry.history();
        ReceiverCauses receivers = new ReceiverCauses(history, inquiry.faults());
        EvidenceEvent shown = found.shownBy();
        if (shown instanceof EvidenceEvent.AttributesRefused refused) {
            return Optional.of(() -> history.last(
                            IbCmEvent.Rejected.class,
                            shown.node(),
                            shown.time(),
                            rejected -> rejected.remoteId() == refused.remoteId())
                    .map(inquiry.tracer()::follow));
        }
        if (shown instanceof EvidenceEvent.QpnCollision collision) {
            return Optional.of(() -> history.last(
                            IbCmEvent.Stale.class,
                            shown.node(),
                            shown.time(),
                            stale -> stale.localId() == collision.oldId())
                    .map(inquiry.tracer()::follow));
        }
        if (shown instanceof EvidenceEvent.RingAltered altered) {
            return Optional.of(() -> Optional.of(receivers.ofRing(altered)));
        }
        if (shown instanceof EvidenceEvent.SrqEmpty empty) {
            return Optional.of(() -> receivers.ofLostBuffers(empty.node(), empty.srq(), empty.time()));
        }
        return Optional.empty();
    }
}
