package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;

/** Delivers packets on cables twice. */
public record DuplicateFault(@Inline Packets packets) implements RandomPacketFault {
    @Override
    public String description() {
        return "Delivers packets on the cables twice, at random.";
    }

    @Override
    public void begin(FaultSite site) {
        site.impair(LinkEnd.PacketFault.DUPLICATION, packets.rate(), 0, 0);
    }
}
