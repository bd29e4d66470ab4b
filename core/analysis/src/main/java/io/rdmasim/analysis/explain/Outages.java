package io.rdmasim.analysis.explain;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Records when each link was down, and finds the outage that kept two nodes apart. */
final class Outages {
    /** The name of the mechanism for a cause that is an outage. */
    static final String LINK_DOWN = "link-down";

    /** How long tables and paths can stay stale after a link has returned: about one sweep interval. */
    static final long STALE_ROUTES = 15 * Time.SECOND;

    /** An upper bound on the time for which switches that route by themselves disagree after a change. */
    private static final long SETTLING = Time.SECOND;

    private static final long BEFORE_THE_RUN = -1;

    /**
     * One outage of a port. A fault cuts the link, the fault ends at {@code released}, the link reaches Initialize at {@code trained}, and the port is active again at
     * {@code over}.
     */
    private record Outage(FaultEvent.LinkCut cut, PortRef port, long released, long trained, long over) {
        boolean covers(long time) {
            return cut.time() <= time && time < over;
        }
    }

    private record Separation(long epoch, int component, int otherComponent) {}

    private final History history;
    private final Topology topology;
    private final NodeFaults faults;
    private final Managers managers;
    private final List<Outage> all = new ArrayList<>();
    private final Map<Root, Long> ends = new HashMap<>();
    private final Map<PortRef, List<Outage>> byPort = new HashMap<>();

    /** The times at which the set of working links changed. */
    private final NavigableSet<Long> epochs = new TreeSet<>();

    private final Map<Long, int[]> components = new HashMap<>();
    private final Map<Separation, Optional<Outage>> separatingOutages = new HashMap<>();

    Outages(History history, Topology topology, NodeFaults faults, Managers managers) {
        this.faults = faults;
        this.managers = managers;
        this.history = history;
        this.topology = topology;
        history.all(FaultEvent.LinkCut.class).filter(this::isCabled).forEach(this::add);
    }

    /** Explains why a port could not receive or send a packet. */
    Optional<Cause> ofPort(int node, int port, long time) {
        List<Outage> earlier = byPort.getOrDefault(new PortRef(node, port), List.of()).stream()
                .filter(outage -> outage.cut.time() <= time)
                .toList();
        // An outage whose fault is still in force comes first. Otherwise the latest one counts, because a packet that
        // was on the cable can be dropped after the outage has ended.
        return earlier.stream()
                .filter(outage -> time < outage.released)
                .findFirst()
                .or(() -> earlier.stream().max(Comparator.comparingLong(Outage::released)))
                .map(outage -> causeAt(outage, time));
    }

    /** Returns an outage of the port that has the host's address, in force at any time in the interval. */
    Optional<Cause> ofHost(int host, long from, long until) {
        return byPort.getOrDefault(topology.defaultPort(host), List.of()).stream()
                .filter(outage -> outage.cut.time() <= until && from <= outage.over)
                .findFirst()
                .map(outage -> causeAt(outage, Math.min(until, outage.over - 1)));
    }

    /**
     * Returns the outage that left no path between two nodes, at this time or so shortly before that the routes may
     * still be stale.
     */
    Optional<Cause> between(int node, int other, long time) {
        return separating(node, other, time, STALE_ROUTES).map(outage -> {
            Cause cause = causeAt(outage, Math.min(time, outage.over - 1));
            return outage.covers(time) ? cause : cause.inferred();
        });
    }

    /** Explains why two nodes have no path even while all links work. The result is empty if they have one. */
    Optional<Cause> ofCabling(int node, int other) {
        int[] component = components.computeIfAbsent(BEFORE_THE_RUN, this::componentsAt);
        return node < 0 || other < 0 || component[node] == component[other]
                ? Optional.empty()
                : Optional.of(Cause.root(
                        "not-connected",
                        "the topology has parts that no cable joins",
                        () -> "no cable joins the part of the fabric that has %s to the part that has %s"
                                .formatted(history.name(node), history.name(other))));
    }

    /** Returns when the last link that a root had cut was active again, which may be {@link Time#NEVER}. */
    long endOf(Root root) {
        return ends.getOrDefault(root, Time.NEVER);
    }

    /** Returns the outage that separated two nodes at a time, or at most {@code memory} before it. */
    private Optional<Outage> separating(int node, int other, long time, long memory) {
        if (node < 0 || other < 0) {
            return Optional.empty();
        }
        for (long epoch : epochs.headSet(time, true).descendingSet()) {
            int[] component = components.computeIfAbsent(epoch, this::componentsAt);
            if (component[node] != component[other]) {
                return separatingOutages.computeIfAbsent(
                        new Separation(epoch, component[node], component[other]),
                        separation -> separatingOutage(separation, component));
            }
            if (epoch <= time - memory) {
                break;
            }
        }
        return Optional.empty();
    }

    /**
     * Returns the outage of the link between switches that last went down or came back, if that was within
     * {@link #SETTLING}.
     */
    Optional<Cause> settling(long time) {
        ToLongFunction<Outage> lastChange = outage -> outage.over <= time ? outage.over : outage.cut.time();
        return all.stream()
                .filter(outage -> topology.joinsSwitches(requireNonNull(topology.cableAt(outage.port))))
                .filter(outage -> outage.cut.time() <= time && time - lastChange.applyAsLong(outage) <= SETTLING)
                .max(Comparator.comparingLong(lastChange))
                .map(outage -> causeOf(outage).inferred());
    }

    /** Returns a link between switches that was down at one of a switch's own ports, which others may still route to. */
    Optional<Cause> atSwitch(int node, long time) {
        return all.stream()
                .filter(outage -> topology.joinsSwitches(requireNonNull(topology.cableAt(outage.port))))
                .filter(outage -> outage.port.node() == node
                        || topology.peerOf(outage.port).node() == node)
                .filter(outage -> outage.cut.time() <= time && time < outage.over)
                .max(Comparator.comparingLong(outage -> outage.cut.time()))
                .map(outage -> causeOf(outage).inferred());
    }

    /** Tells whether the cut port has a cable. It may have none if the run's topology file has been replaced. */
    private boolean isCabled(FaultEvent.LinkCut event) {
        return topology.cabledPorts(event.node()).stream().anyMatch(end -> end.port() == event.port());
    }

    private void add(FaultEvent.LinkCut cut) {
        long released = timeOf(history.first(
                FaultEvent.LinkReleased.class,
                cut.node(),
                cut.time(),
                event -> event.port() == cut.port() && event.fault() == cut.fault()));
        long over = timeOf(history.first(
                FabricEvent.PortStateChanged.class,
                cut.node(),
                cut.time() + 1,
                event -> event.port() == cut.port() && event.state() == PortState.ACTIVE));
        long trained = timeOf(history.first(
                FabricEvent.PortStateChanged.class,
                cut.node(),
                cut.time() + 1,
                event -> event.port() == cut.port() && event.state() == PortState.INITIALIZE));
        Outage outage = new Outage(
                cut, new PortRef(cut.node(), cut.port()), Math.min(released, over), Math.min(trained, over), over);
        ends.merge(faults.rootOf(cut), over, Math::max);
        all.add(outage);
        byPort.computeIfAbsent(outage.port, unused -> new ArrayList<>()).add(outage);
        epochs.addAll(List.of(cut.time(), over));
    }

    /**
     * Explains why a link did not work at a time. Once it has trained, only the subnet manager is missing, and if
     * something else kept the manager away then that is the cause.
     */
    private Cause causeAt(Outage outage, long time) {
        Cause own = causeOf(outage);
        if (time < outage.trained || time >= outage.over) {
            return own;
        }
        Optional<Outage> recut = byPort.getOrDefault(outage.port, List.of()).stream()
                .filter(later -> later.cut.time() >= outage.trained && later.cut.time() <= time)
                .reduce((earlier, later) -> later);
        if (recut.isPresent()) {
            return causeAt(recut.get(), time);
        }
        return managers.ofNoMaster(time)
                .or(() -> ofMasterCutOff(outage, time))
                .or(() -> managers.ofLostSmps(
                        outage.trained,
                        time,
                        outage.port.node(),
                        topology.peerOf(outage.port).node()))
                .filter(reason -> !reason.root().equals(own.root()))
                .map(reason -> reason.ledTo(
                        "not-activated",
                        () -> "the link from %s to %s had been back since %s after %s, but was held in Initialize%s"
                                .formatted(
                                        topology.describe(outage.port),
                                        topology.describe(topology.peerOf(outage.port)),
                                        Quantities.at(outage.trained),
                                        own.root().title(),
                                        managers.rivalry(time))))
                .orElse(own);
    }

    /** Returns the cut that keeps the last master from both ends of a link, if there is one. */
    private Optional<Cause> ofMasterCutOff(Outage outage, long time) {
        return managers.byLastElection(time).stream()
                .findFirst()
                .filter(master -> separating(
                                master, topology.peerOf(outage.port).node(), time, 0)
                        .isPresent())
                .flatMap(master -> separating(master, outage.port.node(), time, 0))
                .filter(other -> time < other.trained)
                .map(this::causeOf);
    }

    private Cause causeOf(Outage outage) {
        Root root = faults.rootOf(outage.cut);
        Supplier<String> words = () -> "the link from %s to %s was down from %s by %s, %s"
                .formatted(
                        topology.describe(outage.port),
                        topology.describe(topology.peerOf(outage.port)),
                        Quantities.at(outage.cut.time()),
                        root.title(),
                        outage.over == Time.NEVER
                                ? "and was never active again"
                                : "and active again " + Quantities.span(outage.over - outage.cut.time()) + " later");
        return new Cause(root, LINK_DOWN, words, () -> "", null);
    }

    /** Returns each node's connected component, named by the component's lowest node number. */
    private int[] componentsAt(long time) {
        Set<PortRef> broken = all.stream()
                .filter(outage -> outage.covers(time))
                .flatMap(outage -> Stream.of(outage.port, topology.peerOf(outage.port)))
                .collect(Collectors.toSet());
        int[] component = new int[topology.nodes().size()];
        Arrays.fill(component, -1);
        for (int start = 0; start < component.length; start++) {
            ArrayDeque<Integer> reached = new ArrayDeque<>(List.of(start));
            for (Integer node = reached.poll(); node != null; node = reached.poll()) {
                if (component[node] < 0) {
                    component[node] = start;
                    topology.cabledPorts(node).stream()
                            .filter(port -> !broken.contains(port) && carriesRoutes(port))
                            .forEach(port -> reached.add(topology.peerOf(port).node()));
                }
            }
        }
        return component;
    }

    /**
     * Returns the outage that separates two components: the last broken link on the shortest path from the first to the
     * other. Of parallel links, the one that was cut last counts.
     */
    private Optional<Outage> separatingOutage(Separation separation, int[] component) {
        List<Outage> broken = all.stream()
                .filter(outage -> outage.covers(separation.epoch) && carriesRoutes(outage.port))
                .sorted(Comparator.comparingLong((Outage outage) -> outage.cut.time())
                        .reversed())
                .toList();
        Set<Integer> reached = new HashSet<>(List.of(separation.component));
        for (boolean grew = true; grew; ) {
            // The two ends of a link become active at different times, so only one of them may still count as broken.
            List<Outage> border = broken.stream()
                    .filter(outage -> reached.contains(component[outage.port.node()])
                            || reached.contains(
                                    component[topology.peerOf(outage.port).node()]))
                    .sorted(Comparator.comparing(outage -> !reached.contains(component[outage.port.node()])))
                    .toList();
            grew = false;
            for (Outage outage : border) {
                int near = component[outage.port.node()];
                int beyond = reached.contains(near)
                        ? component[topology.peerOf(outage.port).node()]
                        : near;
                if (beyond == separation.otherComponent) {
                    return Optional.of(outage);
                }
                grew |= reached.add(beyond);
            }
        }
        return Optional.empty();
    }

    /**
     * Tells whether a cable can be part of a route. A host does not forward, so only its default port connects it to
     * the fabric.
     */
    private boolean carriesRoutes(PortRef port) {
        return Stream.of(port, topology.peerOf(port))
                .allMatch(end -> topology.node(end.node()).isSwitch() || end.equals(topology.defaultPort(end.node())));
    }

    private static long timeOf(Optional<? extends Event> event) {
        return event.map(Event::time).orElse(Time.NEVER);
    }
}
