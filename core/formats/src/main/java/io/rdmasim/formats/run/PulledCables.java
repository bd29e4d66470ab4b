package io.rdmasim.formats.run;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out from a run's events when a {@code port-up} put back the cables that a {@code port-down} or a {@code split} pulled. */
final class PulledCables {
    /** One batch of one repetition of a fault. */
    private record Turn(long fault, long time) {}

    /** One turn of a fault at one node, or at all its nodes if {@code node} is {@link #ANY_NODE}. */
    private record TurnAtNode(Turn turn, int node) {}

    private static final int ANY_NODE = -1;

    private final Topology topology;
    private final long training;
    private final Map<TurnAtNode, List<PortRef>> pulled = new HashMap<>();
    private final Map<TurnAtNode, Long> returns = new HashMap<>();
    private final Map<Integer, NavigableSet<Long>> portUps = new HashMap<>();
    private final Map<PortRef, NavigableSet<Long>> cuts = new HashMap<>();
    private final Map<PortRef, NavigableSet<Long>> stateChanges = new HashMap<>();

    PulledCables(Fabric fabric) {
        topology = fabric.topology();
        training = fabric.training();
    }

    void learn(Event event) {
        if (event instanceof FaultEvent.Begin begin && begin.effect() == FaultEffect.CABLE_RETURN) {
            note(portUps, event.node(), event);
        } else if (event instanceof FabricEvent.PortStateChanged change) {
            PortRef port = new PortRef(change.node(), change.port());
            if (cuts.containsKey(port)) {
                note(stateChanges, port, change);
            }
        } else if (event instanceof FaultEvent.LinkCut cut) {
            learnCut(cut, new PortRef(cut.node(), cut.port()));
        }
    }

    private void learnCut(FaultEvent.LinkCut cut, PortRef port) {
        if (topology.cableAt(port) == null) {
            return;
        }
        note(cuts, port, cut);
        if (cut.effect() == FaultEffect.CABLE_PULL) {
            Stream.of(cut.node(), ANY_NODE)
                    .forEach(node -> pulled.computeIfAbsent(turnAt(cut, node), unused -> new ArrayList<>())
                            .add(port));
        }
    }

    /**
     * Returns when the last cable that a {@code fault.begin} pulled was put back, or {@link Time#NEVER}. A node inside
     * a split has lost no cable of its own, so all the split's cables count for it. The events up to {@code known} must
     * have been passed to {@link #learn}.
     */
    long putBack(FaultEvent.Begin begin, long known) {
        TurnAtNode own = turnAt(begin, begin.node());
        return returns.computeIfAbsent(
                pulled.containsKey(own) ? own : turnAt(begin, ANY_NODE),
                turn -> pulled.getOrDefault(turn, List.of()).stream()
                        .mapToLong(port -> putBack(port, begin.time(), known))
                        .max()
                        .orElse(Time.NEVER));
    }

    private long putBack(PortRef port, long pulledAt, long known) {
        return Stream.of(port.node(), topology.peerOf(port).node())
                .mapToLong(node -> timesOf(portUps, node).tailSet(pulledAt, false).stream()
                        .filter(time -> topology.cabledPorts(node).size() == 1 || mayHaveTrained(port, time, known))
                        .findFirst()
                        .orElse(Time.NEVER))
                .min()
                .orElseThrow();
    }

    /**
     * Tells whether a {@code port-up} may have been meant for this port, since its event names only the node. It was if
     * the link then trained, and it may have been if the link was cut again or the record ends before it could train.
     */
    private boolean mayHaveTrained(PortRef port, long from, long known) {
        long trained = from + training;
        return trained >= known
                || timesOf(stateChanges, port).contains(trained)
                || !timesOf(cuts, port).subSet(from, false, trained, true).isEmpty();
    }

    private static TurnAtNode turnAt(FaultEvent event, int node) {
        return new TurnAtNode(new Turn(event.fault(), event.time()), node);
    }

    private static <K> void note(Map<K, NavigableSet<Long>> times, K key, Event event) {
        times.computeIfAbsent(key, unused -> new TreeSet<>()).add(event.time());
    }

    private static <K> NavigableSet<Long> timesOf(Map<K, NavigableSet<Long>> times, K key) {
        return times.getOrDefault(key, Collections.emptyNavigableSet());
    }
}
