package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.Optional;

/** Puts cables back. */
public record PortUpFault(
        @Inline Targets.Cables targets,
        @Key(absent = "no change", doc = LinkChange.DOC) Optional<LinkChange> set) implements FaultKind {
    @Override
    public String description() {
        return "Puts the cables back, whichever faults pulled them.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.CABLE_RETURN;
    }

    @Override
    public Reach reach() {
        return Reach.CABLES;
    }

    @Override
    public void begin(FaultSite site) {
        for (LinkEnd end : site.cables()) {
            end.plugIn();
            set.ifPresent(change -> change.applyTo(end));
        }
    }

    @Override
    public void end(FaultSite site) {}
}
