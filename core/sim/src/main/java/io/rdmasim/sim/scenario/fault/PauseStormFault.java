package io.rdmasim.sim.scenario.fault;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.ethernet.PauseStorm;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.List;
import java.util.Optional;

/** Makes ports send pause frames without end. */
public record PauseStormFault(
        @Inline Targets.Cables targets,
        @Inline Lasting lasting,

        @Key(
                min = 0,
                max = TrafficClass.PRIORITIES - 1,
                absent = "the lossless ones",
                doc = "The priorities that are paused. Lossy ones are left out.")
        Optional<List<Integer>> priorities)
        implements FaultKind {
    @Override
    public String description() {
        return "The targets' ports [pause their neighbours without end](roce.md#pause-storms-and-the-watchdog). Of a cable in `links`, that is the end which is named. It needs RoCE.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.PAUSE_STORM;
    }

    @Override
    public Reach reach() {
        return Reach.CABLES;
    }

    @Override
    public Direction direction() {
        return Direction.OUT;
    }

    @Override
    public boolean needsRoce() {
        return true;
    }

    @Override
    public void check(Source source, Fabric fabric) {
        if (paused(requireNonNull(fabric.roce())) == 0) {
            source.warn("", "has no effect, as PFC protects none of its priorities");
        }
    }

    @Override
    public void begin(FaultSite site) {
        int paused = paused(requireNonNull(site.fabric().roce()));
        if (paused != 0) {
            site.cables()
                    .forEach(end -> site.atEnd(new PauseStorm(
                            site.node(), site.node().port(end.portNumber()), paused, site.index())::end));
        }
    }

    @Override
    public void end(FaultSite site) {}

    /** A port that is not told to protect a priority neither sends nor obeys pauses for it. */
    private int paused(RoceSettings roce) {
        return priorities.map(TrafficClass::setOf).orElse(TrafficClass.ALL_PRIORITIES) & roce.lossless();
    }
}
