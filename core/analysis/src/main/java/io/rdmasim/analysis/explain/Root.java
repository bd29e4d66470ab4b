package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import org.jspecify.annotations.Nullable;

/**
 * The root cause at which a chain ends. Failures with equal roots form a group.
 *
 * @param fault the fault's index in the scenario, or -1 if the root is no fault
 * @param summary for a fault, what the scenario calls it
 * @param effect null if the root is no fault
 * @param step for a fault that is repeated or rolling, the targets and the time of this step; otherwise empty
 */
public record Root(
        String kind, int fault, String summary, @Nullable FaultEffect effect, String step) {
    static final Root UNKNOWN = of("unknown", "unknown: the record does not show why");

    static Root of(String kind, String summary) {
        return new Root(kind, -1, summary, null, "");
    }

    public String title() {
        return fault < 0 ? summary : "fault %s (%s%s)".formatted(fault, summary, step.isEmpty() ? "" : " of " + step);
    }

    static Root ofFault(FaultEvent event, String step) {
        return new Root("fault", event.fault(), event.action(), event.effect(), step);
    }
}
