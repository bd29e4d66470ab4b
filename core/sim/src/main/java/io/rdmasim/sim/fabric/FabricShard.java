package io.rdmasim.sim.fabric;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.observe.Observer;

/** The part of a fabric that one shard runs. It holds what that part's nodes share, such as the table of all their ports. */
public final class FabricShard {
    final Shard shard;
    final Observer observer;
    final long seed;
    final Links links;
    final OutputPorts outputs;
    private final Fabric fabric;

    public FabricShard(Fabric fabric, Shard shard, Observer observer, long seed) {
        this.fabric = fabric;
        this.shard = shard;
        this.observer = observer;
        this.seed = seed;
        links = new Links(fabric);
        outputs = new OutputPorts(links, observer);
    }

    public Fabric fabric() {
        return fabric;
    }
}
