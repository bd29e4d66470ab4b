package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.FlowEvent.Blocked;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds cycles of ports that wait for each other. A blocked port waits for the buffer at the far end of its cable, and
 * that buffer waits for the ports at which its packets are queued.
 */
final class Deadlocks {

    private static final Comparator<PortRef> PORT_ORDER =
            Comparator.comparingInt(PortRef::node).thenComparingInt(PortRef::port);

    private final History history;
    private final Topology topology;

    /** The blocks, by the port through which the waiting packets came in. */
    private final Map<PortRef, List<Blocked>> byInput = new LinkedHashMap<>();

    private final Map<Blocked, Optional<Cause>> found = new HashMap<>();

    Deadlocks(History history, Topology topology) {
        this.history = history;
        this.topology = topology;
        history.all(Blocked.class)
                .forEach(block -> byInput.computeIfAbsent(
                                new PortRef(block.node(), block.fromPort()), unused -> new ArrayList<>())
                        .add(block));
    }

    /** Returns the cycle behind the last block of a port up to a time. */
    Optional<Cause> ofPort(int node, int port, long until) {
        return history.last(Blocked.class, node, until, block -> block.port() == port)
                .flatMap(this::cycleBehind);
    }

    /** Returns the cycle for which the packets of a side, or of its peer, waited at their first switch. */
    Optional<Cause> ofSide(End end, long from, long until) {
        return ofHost(end.node(), from, until).or(() -> ofHost(end.peer(), from, until));
    }

    /** Returns any cycle that lasted through a wait. The record does not show that the side's packets were in it. */
    Optional<Cause> anywhere(long from, long until) {
        return byInput.values().stream()
                .flatMap(List::stream)
                .filter(block -> block.since() <= (from + until) / 2 && block.time() >= until)
                .flatMap(block -> cycleBehind(block).stream())
                .findFirst()
                .map(cycle -> cycle.ledTo("held", () -> "its packets were held in the fabric")
                        .inferred());
    }

    private Optional<Cause> ofHost(int host, long from, long until) {
        return (host < 0 ? Stream.<PortRef>empty() : topology.cabledPorts(host).stream())
                .flatMap(port -> beyond(port, from, until))
                .flatMap(block -> cycleBehind(block)
                        .map(cycle -> cycle.ledTo(
                                "held",
                                () -> "packets of %s waited at %s, which %s from %s"
                                        .formatted(
                                                history.name(host),
                                                topology.describe(portOf(block)),
                                                block.paused() ? "was paused" : "had no credit",
                                                Quantities.at(block.since()))))
                        .stream())
                .findFirst();
    }

    /** Returns the blocks that held what a port had sent, at some time in an interval. */
    Stream<Blocked> beyond(PortRef port, long from, long until) {
        return byInput.getOrDefault(topology.peerOf(port), List.of()).stream()
                .filter(block -> block.since() <= until && block.time() >= from);
    }

    private Optional<Cause> cycleBehind(Blocked start) {
        return found.computeIfAbsent(
                start,
                unused -> search(start, start.since(), start.time(), new ArrayList<>(), new HashSet<>())
                        .map(cycle -> causeOf(cycle, start.paused())));
    }

    /** Searches depth first. The interval narrows at each step, so all ports of a cycle were blocked at one instant. */
    private Optional<List<PortRef>> search(
            Blocked block, long from, long until, List<PortRef> path, Set<PortRef> visited) {
        PortRef port = portOf(block);
        if (path.contains(port)) {
            return Optional.of(List.copyOf(path.subList(path.indexOf(port), path.size())));
        }
        if (!visited.add(port)) {
            return Optional.empty();
        }
        path.add(port);
        for (Blocked next : beyond(port, from, until).toList()) {
            Optional<List<PortRef>> cycle =
                    search(next, Math.max(from, next.since()), Math.min(until, next.time()), path, visited);
            if (cycle.isPresent()) {
                return cycle;
            }
        }
        path.remove(path.size() - 1);
        return Optional.empty();
    }

    private Cause causeOf(List<PortRef> cycle, boolean paused) {
        List<PortRef> ordered = new ArrayList<>(cycle);
        // One cycle is one root, wherever the search entered it.
        Collections.rotate(ordered, -ordered.indexOf(Collections.min(ordered, PORT_ORDER)));
        String ports = ordered.stream().map(topology::describe).collect(Collectors.joining(" -> "));
        return paused
                ? Cause.root(
                                "pause-cycle",
                                "a cycle of paused ports: " + ports,
                                () ->
                                        "each of these ports was paused by a buffer whose packets waited for the next, and the last for the first")
                        .remedy(
                                "set fabric.flow_control to none, or cable the switches so that shortest paths form no cycle")
                : Cause.root(
                                "credit-loop",
                                "a credit loop: " + ports,
                                () ->
                                        "each of these ports needed credit from a buffer whose packets waited for the next, and the last for the first")
                        .remedy("set sm.routing to updn, whose routes form no loop");
    }

    private static PortRef portOf(Blocked block) {
        return new PortRef(block.node(), block.port());
    }
}
