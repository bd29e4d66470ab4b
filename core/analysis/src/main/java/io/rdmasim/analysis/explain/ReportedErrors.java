package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The failures that a node reported when they happened: errors, rejects, timeouts and lost connections. */
final class ReportedErrors implements Rule {
    /** Identifies one interval in which a queue pair was stuck. */
    private record StuckInterval(int node, int qpn, long from) {
        static StuckInterval of(RcEvent.Stuck stuck) {
            return new StuckInterval(stuck.node(), stuck.qpn(), stuck.time() - stuck.waited());
        }
    }

    /** How an event is counted and labelled in an explanation. */
    private record Classification(Symptom symptom, String detail) {}

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        History history = inquiry.history();
        Set<StuckInterval> givenUp =
                history.all(RcEvent.RetriesSpent.class).map(StuckInterval::of).collect(Collectors.toSet());
        history.all(FailureEvent.class)
                // A stall that ends in an error counts as that error.
                .filter(event -> !(event instanceof RcEvent.Stall stall && givenUp.contains(StuckInterval.of(stall))))
                .forEach(event -> classify(event)
                        .ifPresent(found -> failures.report(
                                found.symptom,
                                found.detail,
                                event,
                                () -> inquiry.tracer().follow(event))));
    }

    /**
     * Classifies a failure. The result is empty for an event that only leads to a failure, and is not counted as one.
     */
    private static Optional<Classification> classify(FailureEvent event) {
        if (event instanceof AppEvent.Failed failed) {
            return counted(Symptom.APP_FAILURE, failed.name());
        }
        if (event instanceof ProgramEvent.Exited exit && !exit.isSuccess()) {
            return counted(Symptom.APP_FAILURE, exit.name());
        }
        if (event instanceof AppEvent.Corrupt) {
            return counted(Symptom.CORRUPTION, "");
        }
        if (event instanceof ConnectionEvent.Lost lost) {
            return counted(Symptom.LOST, lost.why().name());
        }
        if (event instanceof VerbsEvent.CompletionError error) {
            return counted(Symptom.COMPLETION_ERROR, error.status().name());
        }
        if (event instanceof VerbsEvent.CqOverrun) {
            return counted(Symptom.COMPLETION_ERROR, "");
        }
        if (event instanceof VerbsEvent.NeighbourTimeout) {
            return counted(Symptom.FAILED_CALL, "ETIMEDOUT");
        }
        if (event instanceof VerbsEvent.CallRefused call) {
            return counted(Symptom.FAILED_CALL, call.lacks().errno().name());
        }
        if (event instanceof RcEvent.Stall) {
            return counted(Symptom.STALL, "");
        }
        if (event instanceof ConnectionEvent.Failed failed) {
            return counted(Symptom.FAILED_ATTEMPT, failed.why().name());
        }
        if (event instanceof RdmaCmEvent.IdError error) {
            return counted(Symptom.CM_ERROR, error.event().name());
        }
        if (event instanceof IbCmEvent.Timeout timeout) {
            return counted(Symptom.CM_TIMEOUT, timeout.state().name());
        }
        if (event instanceof IbCmEvent.RejSent reject) {
            return counted(Symptom.REJECT, "REJ " + reject.reason());
        }
        return Optional.empty();
    }

    private static Optional<Classification> counted(Symptom symptom, String detail) {
        return Optional.of(new Classification(symptom, detail));
    }
}
