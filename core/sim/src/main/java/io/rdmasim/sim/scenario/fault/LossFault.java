package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;

/** Loses packets on cables. */
public record LossFault(@Inline Packets packets) implements RandomPacketFault {
    @Override
    public String description() {
        return "Loses packets on the cables at random.";
    }

    @Override
    public void begin(FaultSite site) {
        site.impair(LinkEnd.PacketFault.LOSS, packets.rate(), 0, 0);
    }
}
