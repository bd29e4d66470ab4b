package io.rdmasim.formats.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.scenario.fault.Rolling;
import io.rdmasim.sim.scenario.fault.Targets;
import java.util.List;

/** Gives a fault its targets and its repetitions. */
final class FaultResolver {
    /** Where the scenario's duration comes from, which decides how a fault after the end is treated. */
    enum Duration {
        /** The duration stands in the file, so a fault after it is an error. */
        WRITTEN,
        /** The duration comes from {@code --set}, which may cut any scenario short. */
        OVERRIDDEN,
        /** The duration is missing or wrong. */
        UNKNOWN
    }

    private final Resolution resolution;
    private final FaultTargets targets;
    private final ChangeResolver changes;
    private final long end;
    private final Duration duration;

    FaultResolver(Scenario scenario, Resolution resolution, ChangeResolver changes, Duration duration) {
        this.resolution = resolution;
        this.changes = changes;
        this.duration = duration;
        targets = new FaultTargets(scenario, resolution);
        end = scenario.duration();
    }

    /** Resolves a fault whose {@code at} counts from {@code origin}. */
    Fault resolve(FaultSpec spec, long origin) {
        WrittenAt source = resolution.source(spec);
        FaultKind kind = spec.kind();
        long at = origin + spec.at();
        List<Fault.Target> hit = targets.of(kind.targets(), resolution.origin(spec));
        int times = times(spec, at, source);
        Targets.Order order = kind.targets().order();
        int pick = order.pick().orElse(hit.size());
        source.within("pick", pick, 1, hit.size(), "the number of targets");
        Rolling rolling = order.rolling().orElse(Rolling.ALL_AT_ONCE);
        long batches = (long) times * ((pick - 1) / rolling.batch() + 1);
        if (batches > FaultSpec.MAX_BATCHES) {
            throw source.error("rolling", "gives " + batches + " turns, and the limit is " + FaultSpec.MAX_BATCHES);
        }
        if (kind.needsRoce() && resolution.fabric().roce() == null) {
            throw source.error("do", "needs fabric.link_layer: roce");
        }
        kind.check(source, resolution.fabric());
        return new Fault(
                kind,
                at,
                kind.lasting().time().orElse(Time.NEVER),
                spec.every().orElse(Time.NEVER),
                times,
                hit,
                pick,
                rolling,
                changes.resolve(kind, hit));
    }

    /**
     * Returns how often the fault happens. With {@code every} and no {@code times}, it repeats to the end of the run.
     */
    private int times(FaultSpec spec, long at, Source source) {
        if (at >= end && spec.times().orElse(1) > 0) {
            String cause = "the run ends at " + Units.formatTime(end) + ", before this fault";
            if (duration == Duration.WRITTEN) {
                throw source.error("at", cause);
            }
            source.warn("at", cause);
            return 0;
        }
        if (spec.times().orElse(0) > 1 && !source.gives("every")) {
            throw source.error("times", "needs 'every', the time from one repetition to the next");
        }
        if (source.gives("times") || duration == Duration.UNKNOWN) {
            return spec.times().orElse(1);
        }
        long times = (end - at - 1) / spec.every().orElse(Time.NEVER) + 1;
        if (times > FaultSpec.MAX_BATCHES) {
            throw source.error("every", "gives " + times + " repetitions, and the limit is " + FaultSpec.MAX_BATCHES);
        }
        return (int) times;
    }
}
