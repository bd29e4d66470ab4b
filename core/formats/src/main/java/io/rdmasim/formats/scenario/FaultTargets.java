package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.fault.Targets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the nodes and the cables that a fault acts on. */
final class FaultTargets {
    private final Resolution resolution;
    private final Topology topology;
    private final Selectors selectors;
    private final List<NodeSpec> managers;

    FaultTargets(Scenario scenario, Resolution resolution) {
        this.resolution = resolution;
        topology = scenario.topology();
        selectors = resolution.selectors();
        managers = scenario.managers().stream()
                .map(manager -> topology.node(manager.node()))
                .toList();
    }

    List<Fault.Target> of(Targets keys, Setting fault) {
        List<Fault.Target> targets = new ArrayList<>();
        keys.hosts().map(resolution::origin).ifPresent(hosts -> targets.addAll(nodes(keys, hosts, false)));
        keys.switches().map(resolution::origin).ifPresent(switches -> targets.addAll(nodes(keys, switches, true)));
        keys.links()
                .map(resolution::origin)
                .ifPresent(links -> selectors
                        .links(links)
                        .forEach(end -> targets.add(new Fault.Target(List.of(end.node()), List.of(end), false))));
        if (keys instanceof Targets.Managers) {
            return onlyManagers(keys, targets.isEmpty() ? master(keys, fault, node -> true) : targets, fault);
        }
        if (targets.isEmpty()) {
            throw fault.error("names nothing to act on: give "
                    + (keys instanceof Targets.Switches
                            ? "'switches'"
                            : "'hosts', or for a fault on cables 'switches' or 'links'"));
        }
        return keys instanceof Targets.Border ? border(targets, fault) : targets;
    }

    private List<Fault.Target> nodes(Targets keys, Setting selector, boolean switches) {
        Selectors.MasterAndRest terms = Selectors.withoutMaster(selector);
        List<Fault.Target> targets = new ArrayList<>();
        if (terms.rest() != null) {
            (switches
                            ? selectors.switches(terms.rest()).stream()
                                    .map(List::of)
                                    .toList()
                            : selectors.byMachine(terms.rest()))
                    .forEach(nodes -> targets.add(target(keys, nodes, false)));
        }
        if (terms.hasMaster() && keys instanceof Targets.Border && managers.size() > 1) {
            throw selector.error(
                    "a split is drawn before the run, so with several managers it cannot follow the master; name its node");
        }
        if (terms.hasMaster()) {
            master(keys, selector, node -> node.isSwitch() == switches || keys instanceof Targets.Managers).stream()
                    .filter(candidate -> targets.stream().noneMatch(target -> target.node() == candidate.node()))
                    .toList()
                    .forEach(targets::add);
        }
        return targets;
    }

    /**
     * Returns the targets for {@code master-sm}. With several managers, each is a target only while it is master. A
     * single manager is always the target, even while it is down.
     */
    private List<Fault.Target> master(Targets keys, Setting place, Predicate<NodeSpec> suits) {
        List<Fault.Target> candidates = managers.stream()
                .filter(suits)
                .map(node -> target(keys, List.of(node), managers.size() > 1))
                .toList();
        if (candidates.isEmpty()) {
            throw place.error(
                    managers.isEmpty()
                            ? "the scenario has no subnet manager of its own"
                            : "no subnet manager runs on a node of this kind");
        }
        return candidates;
    }

    private List<Fault.Target> onlyManagers(Targets keys, List<Fault.Target> targets, Setting fault) {
        List<Fault.Target> narrowed = new ArrayList<>();
        for (Fault.Target target : targets) {
            List<NodeSpec> running = target.nodes().stream()
                    .map(topology::node)
                    .filter(managers::contains)
                    .toList();
            if (running.isEmpty()) {
                throw fault.error(topology.machineName(target.node()) + " runs no subnet manager");
            }
            narrowed.add(target(keys, running, target.ifMaster()));
        }
        return narrowed;
    }

    /** Makes one target of {@code named}, which is a switch or some adapters of one machine. */
    private Fault.Target target(Targets keys, List<NodeSpec> named, boolean ifMaster) {
        List<Integer> nodes = Stream.concat(
                        named.stream(),
                        keys instanceof Targets.Machines
                                ? topology.siblings(named.get(0).id()).stream()
                                : Stream.empty())
                .map(NodeSpec::id)
                .distinct()
                .toList();
        return new Fault.Target(
                nodes,
                nodes.stream()
                        .flatMap(node -> topology.cabledPorts(node).stream())
                        .toList(),
                ifMaster);
    }

    /**
     * Returns the cables between one side of a split and the rest. A named switch brings its hosts to the side. If only
     * hosts are named, they bring the switches nearest to them.
     */
    private List<Fault.Target> border(List<Fault.Target> named, Setting fault) {
        BitSet side = new BitSet();
        named.forEach(target -> target.nodes().forEach(side::set));
        if (!fault.has("switches")) {
            addNearestSwitches(side);
        }
        for (NodeSpec host : topology.hosts()) {
            if (neighbours(host.id()).allMatch(side::get)) {
                side.set(host.id());
            }
        }
        List<Fault.Target> border = side.stream()
                .mapToObj(node -> new Fault.Target(
                        List.of(node),
                        topology.cabledPorts(node).stream()
                                .filter(port -> !side.get(topology.peerOf(port).node()))
                                .toList(),
                        false))
                .filter(target -> !target.ports().isEmpty())
                .toList();
        if (border.isEmpty()) {
            throw fault.error("no cable leads from this side to the rest");
        }
        return border;
    }

    /**
     * Adds switches to a side, level by level from the hosts. A switch joins if all its lower neighbours are on the
     * side. A leaf that both sides share stays with the rest, and other shared switches go to the two sides in turn, so
     * that each side stays connected.
     */
    private void addNearestSwitches(BitSet side) {
        BitSet settled = new BitSet();
        selectors.ordinaryHosts().forEach(host -> settled.set(host.id()));
        boolean takeShared = false;
        for (boolean leaves = true; ; leaves = false) {
            int[] level = topology.switches().stream()
                    .mapToInt(NodeSpec::id)
                    .filter(node -> !settled.get(node) && neighbours(node).anyMatch(settled::get))
                    .toArray();
            if (level.length == 0) {
                return;
            }
            for (int node : level) {
                boolean all = neighbours(node).filter(settled::get).allMatch(side::get);
                boolean shared =
                        !leaves && !all && neighbours(node).filter(settled::get).anyMatch(side::get);
                side.set(node, all || (shared && takeShared));
                takeShared ^= shared;
            }
            Arrays.stream(level).forEach(settled::set);
        }
    }

    private IntStream neighbours(int node) {
        return topology.cabledPorts(node).stream()
                .mapToInt(port -> topology.peerOf(port).node());
    }
}
