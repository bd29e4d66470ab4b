package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.Optional;

/** Pulls cables. */
public record PortDownFault(
        @Inline Targets.Cables targets,
        @Inline Lasting lasting,
        @Key(absent = "no change", doc = LinkChange.DOC) Optional<LinkChange> set)
        implements FaultKind {
    @Override
    public String description() {
        return "Pulls the cables. The packets that are on them are lost.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.CABLE_PULL;
    }

    @Override
    public Reach reach() {
        return Reach.CUTS_CABLES;
    }

    @Override
    public void begin(FaultSite site) {
        for (LinkEnd end : site.cables()) {
            end.unplug(site.id());
            set.ifPresent(change -> change.applyTo(end));
        }
    }

    @Override
    public void end(FaultSite site) {}
}
