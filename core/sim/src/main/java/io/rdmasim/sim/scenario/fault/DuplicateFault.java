package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;

/** Delivers packets on cables twice. */
public record DuplicateFault(
        @Inline Targets.Cables targets,
        @Inline Lasting lasting,
        Direction direction,

        @Key(min = 0, max = 1, doc = "The probability with which each packet is hit.")
        double rate)
        implements FaultKind {
    @Override
    public String description() {
        return "Delivers packets on the cables twice, at random.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.PACKET_IMPAIRMENT;
    }

    @Override
    public Reach reach() {
        return Reach.CABLES;
    }

    @Override
    public void begin(FaultSite site) {
        site.impair(LinkEnd.PacketFault.DUPLICATION, rate, 0, 0);
    }

    @Override
    public void end(FaultSite site) {}
}
