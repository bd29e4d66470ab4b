package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;

/** Lets packets on cables overtake each other. */
public record ReorderFault(
        @Inline Packets packets,

        @Key(unit = Unit.TIME, min = 1, doc = "The longest that a packet is held back.")
        long by)
        implements RandomPacketFault {
    @Override
    public String description() {
        return "Holds packets on the cables back at random, so that later ones pass them.";
    }

    @Override
    public void begin(FaultSite site) {
        site.impair(LinkEnd.PacketFault.REORDERING, packets.rate(), by, 0);
    }
}
