package io.rdmasim.runtime;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.observe.NodeHistory;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Simulation;
import java.util.List;

/**
 * Runs a shard, and stops it at the end of each bin in which something happened to note what its nodes have sent. That
 * costs the packets nothing, and gives the same history however the run is executed.
 */
final class LoadSampler {
    /** The first bins are wide enough for this part of the run, so a run that is stopped early still has several. */
    private static final int FIRST_PART = 8;

    private final Simulation simulation;
    private final List<Node> nodes;
    private final NodeHistory sent;
    private final long[] noted;

    /** A time in the bin whose traffic has not been noted yet. */
    private long openAt;

    private long openUntil;

    LoadSampler(Simulation simulation, Scenario scenario) {
        this.simulation = simulation;
        nodes = List.copyOf(simulation.nodes().values());
        noted = new long[scenario.topology().nodes().size()];
        sent = new NodeHistory(noted.length);
        sent.cover(scenario.duration() / FIRST_PART);
    }

    void runUntil(long horizon) {
        Shard shard = simulation.shard();
        for (long next = shard.nextTime(); next < horizon && openUntil < horizon; next = shard.nextTime()) {
            if (next >= openUntil) {
                note();
                openAt = next;
                openUntil = sent.cover(next);
            }
            shard.runUntil(Math.min(horizon, openUntil));
        }
        shard.runUntil(horizon);
    }

    /** Returns the bytes that each node has sent so far. The history goes on growing if the shard runs again. */
    NodeHistory history() {
        note();
        return sent;
    }

    private void note() {
        for (Node node : nodes) {
            long total = node.sentBytes();
            sent.add(node.id(), openAt, total - noted[node.id()]);
            noted[node.id()] = total;
        }
    }
}
