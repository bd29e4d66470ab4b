package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;

/** Cuts the fabric in two. */
public record SplitFault(
        @Inline Targets.Border targets, @Inline Lasting lasting) implements FaultKind {
    @Override
    public String description() {
        return "Cuts the fabric in two, by pulling the cables between the named nodes and the rest. The"
                + " hosts of a named switch are on its side. If only hosts are named, their side also gets"
                + " the switches that only they use, and half of the shared switches above the leaves.";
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
        site.cables().forEach(end -> end.unplug(site.id()));
    }

    @Override
    public void end(FaultSite site) {}
}
