package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;

/** Damages packets on cables. */
public record CorruptFault(@Inline Packets packets) implements RandomPacketFault {
    @Override
    public String description() {
        return "Damages packets on the cables at random. The next port's CRC check drops them.";
    }

    @Override
    public void begin(FaultSite site) {
        site.impair(LinkEnd.PacketFault.CORRUPTION, packets.rate(), 0, 0);
    }
}
