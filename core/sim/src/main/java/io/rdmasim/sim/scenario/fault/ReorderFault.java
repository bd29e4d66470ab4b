package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;

/** Lets packets on cables overtake each other. */
public record ReorderFault(
        @Inline Targets.Cables targets,
        @Inline Lasting lasting,
        Direction direction,

        @Key(min = 0, max = 1, doc = "The probability with which each packet is hit.")
        double rate,

        @Key(unit = Unit.TIME, min = 1, doc = "The longest that a packet is held back.")
        long by)
        implements FaultKind {
    @Override
    public String description() {
        return "Holds packets on the cables back at random, so that later ones pass them.";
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
        site.impair(LinkEnd.PacketFault.REORDERING, rate, by, 0);
    }

    @Override
    public void end(FaultSite site) {}
}
