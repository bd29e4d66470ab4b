package io.rdmasim.sim.fabric;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.PortInfo;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/** The part of a fabric that one shard runs. It holds what that part's nodes share, such as the table of all their ports. */
public final class FabricShard {
    final Shard shard;
    final Observer observer;
    final long seed;
    final Links links;
    final OutputPorts outputs;
    private final Fabric fabric;
    private final Map<LinkRate, PortInfo> hardware = new LinkedHashMap<>();

    /** Makes room for the nodes that {@code holds} accepts. */
    public FabricShard(Fabric fabric, IntPredicate holds, Shard shard, Observer observer, long seed) {
        this.fabric = fabric;
        this.shard = shard;
        this.observer = observer;
        this.seed = seed;
        links = new Links(
                fabric,
                fabric.topology().nodes().stream()
                        .filter(node -> holds.test(node.id()))
                        .mapToInt(node -> node.portCount() + 1)
                        .sum());
        outputs = new OutputPorts(links, observer);
    }

    public Fabric fabric() {
        return fabric;
    }

    /** Returns the PortInfo that a port with this rate has after power-on. The caller may change it. */
    PortInfo hardwareInfo(LinkRate rate) {
        return hardware.computeIfAbsent(rate, unused -> PortInfo.ofHardware(rate, fabric.mtu(), fabric.dataLanes()))
                .copy();
    }
}
