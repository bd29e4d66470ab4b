package io.rdmasim.sim.subnet;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.Lid;
import java.util.BitSet;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * Assigns LIDs and remembers them, like OpenSM's cache on disk. A port keeps its current LID unless another port has a
 * better claim to it. A port that has lost its LID gets the cached one back.
 */
final class LidMap {
    private final NavigableMap<Long, Integer> cache = new TreeMap<>();

    /** Starts with the LIDs that the fabric had when it was dumped. */
    LidMap(Topology topology, Routing routing) {
        topology.lids().forEach((port, lid) -> cache.put(topology.portGuid(port), lid));
        if (routing.tables() != null) {
            cache.putAll(routing.tables().lids());
        }
    }

    void assign(Subnet subnet, int lmc) {
        BitSet taken = new BitSet();
        taken.set(Lid.NONE);
        for (SubnetPort port : subnet.endPorts) {
            port.lid = Lid.NONE;
            port.lidCount = port.node.isSwitch ? 1 : 1 << lmc;
        }
        claim(subnet, taken, port -> cached(port) == port.info().lid() ? cached(port) : Lid.NONE);
        claim(subnet, taken, port -> port.info().lid());
        claim(subnet, taken, this::cached);

        BitSet takenOrKept = (BitSet) taken.clone();
        cache.forEach((guid, lid) -> {
            if (subnet.endPort(guid) == null) {
                takenOrKept.set(lid, lid + (1 << lmc));
            }
        });
        claim(subnet, takenOrKept, port -> firstFree(takenOrKept, port.lidCount));
        subnet.endPorts.stream()
                .filter(port -> port.lid != Lid.NONE)
                .forEach(port -> taken.set(port.lid, port.lid + port.lidCount));
        // The cached LIDs of absent ports are reused only when no other LID is free.
        claim(subnet, taken, port -> firstFree(taken, port.lidCount));

        subnet.endPorts.stream().filter(port -> port.lid == Lid.NONE).forEach(port -> port.lidCount = 0);
        subnet.topLid = Math.min(Lid.MAX_UNICAST, Math.max(taken.length(), takenOrKept.length()) - 1);
        remember(subnet);
    }

    void remember(Subnet subnet) {
        subnet.endPorts.forEach(port -> cache.put(port.guid, port.lid));
    }

    /**
     * Clears the cache, which may become stale while another manager is the master. OpenSM clears it on leaving standby
     * (lid_mgr_init_sweep).
     */
    void forget() {
        cache.clear();
    }

    private int cached(SubnetPort port) {
        return cache.getOrDefault(port.guid, Lid.NONE);
    }

    private static void claim(Subnet subnet, BitSet taken, ToIntFunction<SubnetPort> preferred) {
        for (SubnetPort port : subnet.endPorts) {
            int lid = port.lid == Lid.NONE ? preferred.applyAsInt(port) : Lid.NONE;
            if (lid % port.lidCount == 0
                    && lid + port.lidCount - 1 <= Lid.MAX_UNICAST
                    && taken.get(lid, lid + port.lidCount).isEmpty()) {
                taken.set(lid, lid + port.lidCount);
                port.lid = lid;
            }
        }
    }

    private static int firstFree(BitSet taken, int count) {
        int lid = 0;
        while (!taken.get(lid, lid + count).isEmpty()) {
            lid = (taken.nextClearBit(lid + 1) + count - 1) / count * count;
        }
        return lid;
    }
}
