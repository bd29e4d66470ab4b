package io.rdmasim.sim.scenario;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Tally;
import java.util.NavigableMap;

/** One shard's part of a run: its nodes, their events and what they report. */
public record Simulation(Shard shard, Observer observer, NavigableMap<Integer, Node> nodes, long duration) {
    /** Call once, when every event before the end has run. */
    public Tally finish() {
        for (Node node : nodes.values()) {
            if (node instanceof Host host) {
                host.finish(duration);
            }
            observer.tally().digests().put(node.id(), node.recorder().digest());
        }
        return observer.finish();
    }
}
