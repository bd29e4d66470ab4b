package io.rdmasim.analysis.explain;

import io.rdmasim.sim.observe.Observation.Occurrence;

/**
 * Where a chain of causes ends. Failures with equal roots form a group.
 *
 * @param fault its place in the scenario, or -1 if the root is no fault
 * @param summary for a fault, what it does
 */
public record Root(String kind, int fault, String summary) {
    static final Root UNKNOWN = of("unknown", "unknown: the record does not show why");

    static Root of(String kind, String summary) {
        return new Root(kind, -1, summary);
    }

    public String title() {
        return fault < 0 ? summary : "fault %s (%s)".formatted(fault, summary);
    }

    /** From an event that has {@code fault} and {@code do}. */
    static Root ofFault(Occurrence event) {
        return new Root("fault", (int) event.get("fault"), event.label("do"));
    }
}
