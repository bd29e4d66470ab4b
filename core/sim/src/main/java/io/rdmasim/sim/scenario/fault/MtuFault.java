package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.wire.Mad;

/** Gives cables a smaller MTU than the adapters believe them to have. */
public record MtuFault(
        @Inline Targets.Cables targets,
        @Inline Lasting lasting,
        Direction direction,

        @Key(
                unit = Unit.BYTES,
                min = Mad.BYTES,
                max = 1 << 16,
                doc =
                        "The largest payload that passes. Like `fabric.mtu` it leaves the headers out, so `1500` passes a path MTU of 1,024.")
        int size)
        implements FaultKind {
    @Override
    public String description() {
        return "The cables drop each packet whose payload is larger than `size`. The ports go on reporting `fabric.mtu`.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.SMALL_MTU;
    }

    @Override
    public Reach reach() {
        return Reach.CABLES;
    }

    @Override
    public void check(Source source, Fabric fabric) {
        if (size >= fabric.mtu()) {
            source.warn("size", "drops nothing, as fabric.mtu is " + fabric.mtu());
        }
    }

    @Override
    public void begin(FaultSite site) {
        site.cables().forEach(end -> {
            end.impair(new LinkEnd.Impairment(site.id(), site.index(), 0, 0, LinkEnd.PacketFault.SMALL_MTU, 0, size));
            site.node()
                    .recorder()
                    .emit(new FabricEvent.MtuLowered(
                            site.node().now(), site.node().id(), end.portNumber(), size, site.index()));
        });
    }

    @Override
    public void end(FaultSite site) {}
}
