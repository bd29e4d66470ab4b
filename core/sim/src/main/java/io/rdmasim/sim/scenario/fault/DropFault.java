package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.wire.PacketKind;
import java.util.OptionalLong;
import java.util.Set;

/** Discards chosen packets as hosts send them. */
public record DropFault(
        @Inline Targets.Adapters targets,
        @Inline Lasting lasting,
        @Key(doc = "The kinds of packet to discard.") Set<PacketKind> packets,

        @Key(min = 1, absent = "no limit", doc = "How many packets each host discards in each repetition.")
        OptionalLong count)
        implements FaultKind {
    @Override
    public String description() {
        return "The hosts discard chosen kinds of packet instead of sending them.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.PACKET_IMPAIRMENT;
    }

    @Override
    public Reach reach() {
        return Reach.NODE;
    }

    @Override
    public void begin(FaultSite site) {
        site.adapter().filter().add(site.id(), site.index(), packets, count.orElse(Long.MAX_VALUE));
    }

    @Override
    public void end(FaultSite site) {
        site.adapter().filter().lift(site.id());
    }
}
