package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.event.FabricEvent.PauseStorm;
import io.rdmasim.sim.event.FabricEvent.WatchdogFired;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.FlowEvent.Blocked;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows the pauses that held a side's packets to a port that sent them without end, and explains the watchdog's drops. */
final class PauseCauses {
    private final History history;
    private final Topology topology;
    private final NodeFaults faults;

    /** A storm, and the blocked ports that lead to it. The last of them is the storming port's neighbour. */
    private record Trail(List<Blocked> blocks, PauseStorm storm) {
        Blocked first() {
            return blocks.get(0);
        }

        Blocked last() {
            return blocks.get(blocks.size() - 1);
        }
    }

    PauseCauses(History history, Topology topology, NodeFaults faults) {
        this.history = history;
        this.topology = topology;
        this.faults = faults;
    }

    /** Returns the storm or the deadlock for which the packets of a side, or of its peer, waited. */
    Optional<Cause> ofSide(End end, long from, long until) {
        return ofStorm(end.node(), end.peer(), from, until)
                .map(Bottlenecks.Hold::cause)
                .or(() -> history.deadlocks().ofSide(end, from, until));
    }

    /** Returns the storm for which the packets between two hosts waited, and for what part of an interval they did. */
    Optional<Bottlenecks.Hold> ofStorm(int host, int peer, long from, long until) {
        if (!history.has(PauseStorm.class) || host < 0 || peer < 0) {
            return Optional.empty();
        }
        return Stream.of(host, peer)
                .flatMap(sender -> ofSender(sender, sender == host ? peer : host, from, until).stream())
                .max(Comparator.comparingDouble(Bottlenecks.Hold::share));
    }

    /** Returns the storm that a port's neighbour sent it at some time in an interval. */
    Optional<Cause> ofPausedPort(PortRef port, long from, long until) {
        return stormAgainst(port, from, until).map(this::causeOf);
    }

    /** Explains a drop by the watchdog. */
    Optional<Cause> ofWatchdog(PacketEvent.Dropped drop) {
        return history.last(WatchdogFired.class, drop.node(), drop.time(), fired -> fired.port() == drop.port())
                .map(fired -> history.last(
                                Blocked.class, fired.node(), fired.time(), block -> block.port() == fired.port())
                        .flatMap(
                                block -> follow(block, fired.since(), fired.time(), new ArrayList<>(), new HashSet<>()))
                        .map(trail -> causeOf(trail.storm))
                        .or(() -> history.deadlocks().ofPort(fired.node(), fired.port(), fired.time()))
                        .orElseGet(() -> Cause.root(
                                        "pfc-watchdog",
                                        "the PFC watchdog fired without a pause storm",
                                        () ->
                                                "the record shows neither a storm nor a cycle of pauses, so ordinary congestion had paused it")
                                .inferred()
                                .remedy(Remedy.LONGER_WATCHDOG))
                        .ledTo(
                                "watchdog",
                                () -> "the watchdog had given up on priority %s of %s at %s, after a pause of %s"
                                        .formatted(
                                                fired.priority(),
                                                topology.describe(new PortRef(fired.node(), fired.port())),
                                                Quantities.at(fired.time()),
                                                Quantities.span(fired.time() - fired.since()))));
    }

    private Optional<Bottlenecks.Hold> ofSender(int sender, int receiver, long from, long until) {
        // A sender with little to send is never paused itself: its packets wait in its first switch.
        Stream<Blocked> blocks = Stream.concat(
                history.of(Blocked.class, sender, from, Time.NEVER).stream().filter(block -> block.since() <= until),
                topology.cabledPorts(sender).stream()
                        .flatMap(port -> history.deadlocks().beyond(port, from, until)));
        ToLongFunction<Trail> waited = trail -> Math.min(until, trail.first().time())
                - Math.max(from, trail.first().since());
        ToLongFunction<List<Trail>> inAll =
                trails -> trails.stream().mapToLong(waited).sum();
        return blocks
                .flatMap(block -> follow(block, from, until, new ArrayList<>(), new HashSet<>()).stream())
                .collect(Collectors.groupingBy(trail -> portOf(trail.first()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingLong(inAll))
                .map(trails -> new Bottlenecks.Hold(
                        Math.min(1, (double) inAll.applyAsLong(trails) / Math.max(1, until - from)),
                        /* fair= */ false,
                        causeOf(Collections.max(trails, Comparator.comparingLong(waited)), sender, receiver)));
    }

    /** Searches depth first. The interval narrows at each step, so all ports of a trail were paused at one instant. */
    private Optional<Trail> follow(Blocked block, long from, long until, List<Blocked> path, Set<PortRef> visited) {
        if (!visited.add(portOf(block))) {
            return Optional.empty();
        }
        long since = Math.max(from, block.since());
        long last = Math.min(until, block.time());
        List<Blocked> longer = Stream.concat(path.stream(), Stream.of(block)).toList();
        return stormAgainst(portOf(block), since, last)
                .map(storm -> new Trail(longer, storm))
                .or(() -> history.deadlocks()
                        .beyond(portOf(block), since, last)
                        .flatMap(next -> follow(next, since, last, longer, visited).stream())
                        .findFirst());
    }

    private Optional<PauseStorm> stormAgainst(PortRef paused, long from, long until) {
        PortRef sender = topology.peerOf(paused);
        return history.last(
                PauseStorm.class,
                sender.node(),
                until,
                storm -> storm.port() == sender.port()
                        && beginOf(storm)
                                .filter(begin -> faults.endOf(begin) >= from)
                                .isPresent());
    }

    private Optional<FaultEvent.Begin> beginOf(PauseStorm storm) {
        return history.last(
                FaultEvent.Begin.class, storm.node(), storm.time(), begin -> begin.fault() == storm.fault());
    }

    private Cause causeOf(PauseStorm storm) {
        PortRef port = new PortRef(storm.node(), storm.port());
        return beginOf(storm)
                .map(faults::causeOf)
                .orElse(Cause.UNKNOWN)
                .ledTo(
                        "pause-storm",
                        () -> "%s kept %s paused in %s %s"
                                .formatted(
                                        topology.describe(port),
                                        topology.describe(topology.peerOf(port)),
                                        storm.priorities().contains(",") ? "priorities" : "priority",
                                        storm.priorities()));
    }

    private Cause causeOf(Trail trail, int sender, int receiver) {

        boolean victim = !mayNeed(trail, sender, receiver);
        Cause held = causeOf(trail.storm)
                .ledTo(
                        "held",
                        () -> "packets of %s waited at %s, which was paused from %s%s"
                                .formatted(
                                        history.name(sender),
                                        topology.describe(portOf(trail.first())),
                                        Quantities.at(trail.first().since()),
                                        trail.blocks.size() < 2
                                                ? ""
                                                : trail.blocks.stream()
                                                        .skip(1)
                                                        .map(block -> topology.describe(portOf(block)))
                                                        .collect(Collectors.joining(
                                                                ", ", " by back pressure from ", ""))));
        if (!victim) {
            return held;
        }
        Cause spread = held.ledTo(
                "victim",
                () -> "pauses had spread to the way from %s to %s, which does not lead through the storming port"
                        .formatted(history.name(sender), history.name(receiver)));
        return watchdogHelps(trail) ? spread.remedy(Remedy.WATCHDOG) : spread;
    }

    /** Only switches have a watchdog, and it is no help to a collective job of which any rank needs the storming port. */
    private boolean watchdogHelps(Trail trail) {
        return !history.has(WatchdogFired.class)
                && topology.node(trail.last().node()).isSwitch()
                && history.all(CollectiveEvent.Stalled.class)
                        .noneMatch(
                                rank -> history.peerOf(rank) >= 0 && mayNeed(trail, rank.node(), history.peerOf(rank)));
    }

    /** Tells whether the cable of the storming port lies on a shortest path between two hosts. */
    private boolean mayNeed(Trail trail, int one, int other) {
        Distances distances = history.distances();
        int near = trail.last().node();
        int far = trail.storm.node();
        return distances.isOnShortestPath(near, one, other)
                && distances.isOnShortestPath(far, one, other)
                && distances.hops(one, near) != distances.hops(one, far);
    }

    private static PortRef portOf(Blocked block) {
        return new PortRef(block.node(), block.port());
    }
}
