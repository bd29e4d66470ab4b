package io.rdmasim.runner.page;

import io.rdmasim.analysis.explain.LidOwners;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.SideEvent;
import io.rdmasim.sim.scenario.Scenario;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** Gathers what became of the connections of some adapters, so that the page can show them at any moment. */
public final class ConnectionLog implements Consumer<Event> {
    private static final String UP = "up";

    /**
     * A connection that an app wants. {@code host} is the active side, and {@code peer} is empty if it was never found.
     * {@code state}, {@code sinceS} and {@code losses} are as last recorded.
     */
    public record Connection(
            String name, String host, String peer, String state, double sinceS, long losses, List<Change> changes) {}

    /** A connection's new state: {@code up}, {@code closed}, why it or an attempt ended, or {@code half-open} once its peer has lost power. */
    public record Change(double timeS, String state, boolean lost) {}

    /** Two adapters that have had to do with each other, but between which no app numbers its connections. */
    public record Pair(String host, String peer) {}

    /** All that was gathered. */
    public record Found(List<Connection> connections, List<Pair> pairs) {}

    private record Slot(int machine, int app, int connection) {}

    /** Two nodes, the lower number first. */
    private record Between(int one, int other) {
        static Between of(int one, int other) {
            return new Between(Math.min(one, other), Math.max(one, other));
        }
    }

    private static final class History {
        final List<Change> changes = new ArrayList<>(2);
        int host;
        int peer = -1;
    }

    private final Scenario scenario;
    private final IntPredicate nodes;
    private final LidOwners lids = new LidOwners();
    private final Map<Slot, History> histories = new LinkedHashMap<>();
    private final Map<Integer, Set<History>> byPeerMachine = new HashMap<>();
    private final Set<Between> pairs = new LinkedHashSet<>();

    /** Gathers the connections of which one of {@code nodes} is either side. */
    public ConnectionLog(Scenario scenario, IntPredicate nodes) {
        this.scenario = scenario;
        this.nodes = nodes;
    }

    /** Returns a connection's name, as {@code --connection} takes it. */
    static String nameOf(Scenario scenario, int node, int app, int connection) {
        return scenario.topology().machineName(node) + "/"
                + scenario.apps().get(app).name() + "/" + connection;
    }

    @Override
    public void accept(Event event) {
        lids.add(event);
        if (event instanceof FaultEvent.Begin fault && fault.effect() == FaultEffect.HOST_POWER_LOSS) {
            powerLost(scenario.topology().leaderOf(fault.node()), fault.time());
        }
        if (!(event instanceof SideEvent)) {
            return;
        }
        int peer = lids.peerOf(event);
        if (!nodes.test(event.node()) && (peer < 0 || !nodes.test(peer))) {
            return;
        }
        if (event instanceof ConnectionEvent change) {
            add(change, peer);
        } else if (peer >= 0 && peer != event.node()) {
            pairs.add(Between.of(event.node(), peer));
        }
    }

    public Found found() {
        Set<Between> numbered = histories.values().stream()
                .map(history -> Between.of(history.host, history.peer))
                .collect(Collectors.toSet());
        return new Found(
                histories.entrySet().stream()
                        .map(entry -> connection(entry.getKey(), entry.getValue()))
                        .toList(),
                pairs.stream()
                        .filter(pair -> !numbered.contains(pair))
                        .map(pair -> new Pair(name(pair.one), name(pair.other)))
                        .toList());
    }

    private void add(ConnectionEvent event, int peer) {
        History history = histories.computeIfAbsent(
                new Slot(scenario.topology().leaderOf(event.node()), event.app(), event.connection()),
                unused -> new History());
        history.host = event.node();
        history.peer = peer < 0 ? history.peer : peer;
        if (event instanceof ConnectionEvent.Established && peer >= 0) {
            byPeerMachine
                    .computeIfAbsent(scenario.topology().leaderOf(peer), unused -> new HashSet<>())
                    .add(history);
        }
        String state = event instanceof ConnectionEvent.Ended ended
                ? ended.why().name()
                : event instanceof ConnectionEvent.Closed ? "closed" : UP;
        if (history.changes.isEmpty() || !last(history).state.equals(state)) {
            history.changes.add(new Change(Time.toSeconds(event.time()), state, event instanceof ConnectionEvent.Lost));
        }
    }

    /** A machine that loses power forgets its connections without a word to their other sides. */
    private void powerLost(int machine, long time) {
        for (History history : byPeerMachine.getOrDefault(machine, Set.of())) {
            if (last(history).state.equals(UP) && scenario.topology().leaderOf(history.peer) == machine) {
                history.changes.add(new Change(Time.toSeconds(time), "half-open", false));
            }
        }
    }

    private Connection connection(Slot slot, History history) {
        return new Connection(
                nameOf(scenario, slot.machine, slot.app, slot.connection),
                name(history.host),
                history.peer < 0 ? "" : name(history.peer),
                last(history).state,
                last(history).timeS,
                history.changes.stream().filter(Change::lost).count(),
                List.copyOf(history.changes));
    }

    private static Change last(History history) {
        return history.changes.get(history.changes.size() - 1);
    }

    private String name(int node) {
        return scenario.topology().node(node).name();
    }
}
