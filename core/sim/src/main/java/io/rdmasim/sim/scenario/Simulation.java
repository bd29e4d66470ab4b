package io.rdmasim.sim.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.SwitchProcessor;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.subnet.SubnetService;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;

/** One shard's part of a run: its nodes, their events and what they report. Whoever runs it closes {@code programs}. */
public record Simulation(
        Shard shard,
        Observer observer,
        NavigableMap<Integer, Node> nodes,
        FaultScript faults,
        Map<Integer, SubnetService> managers,
        Launcher.Session programs) {
    /** The index of a step that follows those of all faults. */
    private static final long AFTER_FAULTS = 2L * FaultScript.MAX_FAULTS * FaultSpec.MAX_BATCHES;

    /**
     * Has each node record what still waits, in the last picosecond before {@code end}. A step, unlike a call after the
     * last round, is the same however the run is executed or replayed.
     */
    public void endAt(long end) {
        nodes.values().stream()
                .filter(node -> node.topology().leaderOf(node.id()) == node.id())
                .forEach(node -> node.script(end - 1, AFTER_FAULTS, node::runEnds));
    }

    /** Starts management software on a host or an InfiniBand switch, now and after each boot. */
    public void install(int node, Consumer<MadHost> service) {
        if (nodes.get(node) instanceof Switch managed) {
            SwitchProcessor.of(managed).install(service);
        } else {
            ((Hca) requireNonNull(nodes.get(node))).install(service);
        }
    }

    /** The totals so far, and the state of things. Every event before {@code time} must have run. It changes nothing. */
    public Tally tally(long time) {
        Tally totals = observer.totals();
        for (Node node : nodes.values()) {
            if (node instanceof Hca adapter && adapter.host().adapters().get(0) == adapter) {
                adapter.host().report(time, totals);
            }
            totals.digests().put(node.id(), node.recorder().digest());
            totals.sentBytes().put(node.id(), node.sentBytes());
        }
        return totals;
    }
}
