package io.rdmasim.sim.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.RandomStreams;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.scenario.fault.Direction;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.subnet.SubnetService;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Turns faults into steps for the nodes of one shard. Every shard makes the same choices, and each node acts on itself. */
public final class FaultScript {

    public static final int MAX_FAULTS = 20_000;

    private final Scenario scenario;
    private final Map<Integer, Node> nodes;
    private final Map<Integer, SubnetService> managers;
    private int faults;

    FaultScript(Scenario scenario, Map<Integer, Node> nodes, Map<Integer, SubnetService> managers) {
        this.scenario = scenario;
        this.nodes = nodes;
        this.managers = managers;
    }

    /** One batch of one repetition: when it begins, and whom it hits. */
    public record Turn(long at, List<Fault.Target> targets) {}

    /** Faults are numbered in the order in which they are given. */
    public void schedule(Fault fault) {
        int index = faults++;
        // Each fault has its own range of ids, so that the length of one never changes the ids of another.
        int id = index * FaultSpec.MAX_BATCHES;
        for (Turn turn : turnsOf(fault, index, scenario)) {
            new Steps(new NodeFault.Batch(fault, index, id++)).schedule(turn.targets, turn.at);
        }
    }

    /** Returns a fault's batches that begin within the run. {@code index} is the fault's place in the scenario. */
    public static List<Turn> turnsOf(Fault fault, int index, Scenario scenario) {
        RandomGenerator random = RandomStreams.of(scenario.seed(), RandomStreams.SCENARIO, "pick-" + index);
        long interval = Time.plus(
                fault.length() == Time.NEVER ? 0 : fault.length(),
                fault.rolling().gap());
        List<Turn> turns = new ArrayList<>();
        long start = fault.at();
        for (int repetition = 0; repetition < fault.times() && start < scenario.duration(); repetition++) {
            List<Fault.Target> left = pick(fault, random);
            for (long at = start; !left.isEmpty() && at < scenario.duration(); at = Time.plus(at, interval)) {
                int batch = Math.min(left.size(), fault.rolling().batch());
                turns.add(new Turn(at, left.subList(0, batch)));
                left = left.subList(batch, left.size());
            }
            start = Time.plus(start, fault.every());
        }
        return turns;
    }

    private static List<Fault.Target> pick(Fault fault, RandomGenerator random) {
        List<Fault.Target> targets = new ArrayList<>(fault.targets());
        if (fault.pick() < targets.size()) {
            for (int i = 0; i < fault.pick(); i++) {
                Collections.swap(targets, i, random.nextInt(i, targets.size()));
            }
        }
        return targets.subList(0, fault.pick());
    }

    /** Gathers what one batch does to each node into one step at its start and one at its end. */
    private final class Steps {
        private final NodeFault.Batch batch;
        private final Map<Integer, NodeFault> unconditional = new TreeMap<>();
        private final Map<Integer, List<Runnable>> atStart = new TreeMap<>();
        private final Map<Integer, List<Runnable>> atEnd = new TreeMap<>();

        Steps(NodeFault.Batch batch) {
            this.batch = batch;
        }

        void schedule(List<Fault.Target> targets, long at) {
            for (Fault.Target target : targets) {
                if (target.ifMaster()) {
                    addIfMaster(target);
                } else {
                    add(target);
                }
            }
            script(atStart, at, 2L * batch.id());
            if (batch.fault().length() < scenario.duration() - at) {
                script(atEnd, at + batch.fault().length(), 2L * batch.id() + 1);
            }
        }

        /** A fault on a cable acts on both its ends, or for one direction the end that sends. */
        private void add(Fault.Target target) {
            target.nodes().stream()
                    .filter(nodes::containsKey)
                    .forEach(node -> unconditionalOn(node).makeTarget());
            for (PortRef end : Stream.concat(ownEnds(target), farEnds(target)).toList()) {
                if (nodes.containsKey(end.node())) {
                    unconditionalOn(end.node()).addCable(linkAt(end));
                }
            }
        }

        /** Only the node itself knows whether it is the master, so the far ends of its cables hear a link's latency later. */
        private void addIfMaster(Fault.Target target) {
            List<PortRef> farEnds = farEnds(target).toList();
            if (nodes.containsKey(target.node())) {
                List<NodeFault> own = new ArrayList<>();
                for (int node : target.nodes()) {
                    NodeFault local = faultOn(node);
                    local.makeTarget();
                    ownEnds(target).filter(end -> end.node() == node).forEach(end -> local.addCable(linkAt(end)));
                    own.add(local);
                }
                stepsOf(atStart, target.node()).add(() -> {
                    SubnetService manager = requireNonNull(managers.get(target.node()));
                    // A master that has stepped down for want of its link is still the one whose link is to come up.
                    if (manager.isMaster()
                            || (batch.fault().kind().effect() == FaultEffect.CABLE_RETURN && manager.steppedDown())) {
                        own.forEach(NodeFault::begin);
                        farEnds.forEach(
                                far -> linkAt(scenario.topology().peerOf(far)).announce(batch.id()));
                    }
                });
            }
            for (PortRef far : farEnds) {
                if (nodes.containsKey(far.node())) {
                    NodeFault local = faultOn(far.node());
                    local.addCable(linkAt(far));
                    linkAt(far).whenAnnounced(batch.id(), local::begin);
                }
            }
        }

        private Stream<PortRef> ownEnds(Fault.Target target) {
            return reaches(Direction.IN) ? target.ports().stream() : Stream.empty();
        }

        private Stream<PortRef> farEnds(Fault.Target target) {
            return reaches(Direction.OUT) ? target.ports().stream().map(scenario.topology()::peerOf) : Stream.empty();
        }

        private boolean reaches(Direction unless) {
            FaultKind kind = batch.fault().kind();
            return kind.reach() != FaultKind.Reach.NODE && kind.direction() != unless;
        }

        private NodeFault unconditionalOn(int node) {
            return unconditional.computeIfAbsent(node, unused -> {
                NodeFault local = faultOn(node);
                stepsOf(atStart, node).add(local::begin);
                return local;
            });
        }

        private NodeFault faultOn(int node) {
            NodeFault local =
                    new NodeFault(requireNonNull(nodes.get(node)), scenario.fabric(), managers.get(node), batch);
            stepsOf(atEnd, node).add(local::end);
            return local;
        }

        private LinkEnd linkAt(PortRef end) {
            return requireNonNull(nodes.get(end.node())).port(end.port()).link();
        }

        private void script(Map<Integer, List<Runnable>> steps, long time, long order) {
            steps.forEach((node, actions) ->
                    requireNonNull(nodes.get(node)).script(time, order, () -> actions.forEach(Runnable::run)));
        }

        /** The adapters of a machine share one queue of events, and so one step. */
        private List<Runnable> stepsOf(Map<Integer, List<Runnable>> steps, int node) {
            return steps.computeIfAbsent(scenario.topology().leaderOf(node), unused -> new ArrayList<>(1));
        }
    }
}
