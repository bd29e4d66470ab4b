package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import java.util.function.Supplier;

/** Finds one kind of failure in a run, and traces each to its cause. {@link Explainer} lists the rules. */
interface Rule {
    /** Takes the failures that a rule finds. */
    interface Failures {
        /**
         * Reports a failure. {@code seen} is the event that shows it, which gives it its time, its node and its
         * connection. {@code cause} starts with the failure itself, and is asked for only if the user wants that failure.
         */
        void report(Failure.Symptom symptom, String detail, Event seen, Supplier<Cause> cause);
    }

    void apply(Inquiry inquiry, Failures failures);
}
