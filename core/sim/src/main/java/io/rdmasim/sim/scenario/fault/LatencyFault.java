package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Source;

/** Delays the packets on cables. */
public record LatencyFault(
        @Inline Targets.Cables targets,
        @Inline Lasting lasting,
        Direction direction,

        @Key(fallback = "0", unit = Unit.TIME, doc = "The delay that is added to every packet.")
        long add,

        @Key(fallback = "0", unit = Unit.TIME, doc = "Each packet is delayed by up to this much more.")
        long jitter)
        implements FaultKind {
    @Override
    public String description() {
        return "Delays each packet on the cables by `add`, `jitter` or both. Packets keep their order.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.LATENCY;
    }

    @Override
    public Reach reach() {
        return Reach.CABLES;
    }

    @Override
    public void check(Source source, Fabric fabric) {
        if (!source.gives("add") && !source.gives("jitter")) {
            throw source.error("", "give 'add', 'jitter' or both");
        }
    }

    @Override
    public void begin(FaultSite site) {
        site.impair(LinkEnd.PacketFault.NONE, 0, add, jitter);
    }

    @Override
    public void end(FaultSite site) {}
}
