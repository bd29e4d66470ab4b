package io.rdmasim.sim.rig;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.scenario.fault.Lasting;
import io.rdmasim.sim.scenario.fault.Rolling;
import io.rdmasim.sim.scenario.fault.Targets;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A fault of a test's scenario. It names each of its targets, and happens once unless it is {@link #repeated}.
 *
 * @param managerChanges the keys with which the subnet managers start again; null if they stay the same
 */
public record FaultPart(
        Class<? extends FaultKind> kind,
        Keys keys,
        List<String> nodes,
        List<End> cables,
        boolean onlyIfMaster,
        Keys managerChanges)
        implements Part {
    /** One end of a cable. */
    record End(String node, int port) {}

    /** Hosts or switches. For a split, they are all the nodes of one side. */
    public FaultPart on(String... names) {
        return new FaultPart(
                kind,
                keys,
                Stream.concat(nodes.stream(), Stream.of(names)).toList(),
                cables,
                onlyIfMaster,
                managerChanges);
    }

    public FaultPart onCable(String node, int port) {
        return new FaultPart(
                kind,
                keys,
                nodes,
                Stream.concat(cables.stream(), Stream.of(new End(node, port))).toList(),
                onlyIfMaster,
                managerChanges);
    }

    /** Spares each target whose subnet manager is not a master when the fault begins. */
    public FaultPart ifMaster() {
        return new FaultPart(kind, keys, nodes, cables, true, managerChanges);
    }

    public FaultPart changingManagers(Keys changes) {
        return new FaultPart(kind, keys, nodes, cables, onlyIfMaster, changes);
    }

    public FaultPart at(long time) {
        return with(FaultSpec::at, time);
    }

    public FaultPart lasting(long time) {
        return with(Lasting::time, time);
    }

    public FaultPart repeated(int times, long every) {
        return with(FaultSpec::times, times).with(FaultSpec::every, every);
    }

    public <R extends Record> FaultPart with(Keys.Accessor<R> key, Object value) {
        return new FaultPart(kind, keys.and(key, value), nodes, cables, onlyIfMaster, managerChanges);
    }

    @Override
    public void addTo(ScenarioBuilder scenario) {
        scenario.fault(this);
    }

    /** Its time counts from {@code origin}. {@code changedManagers} are empty if it changes none. */
    Fault build(Topology topology, long origin, List<SmSettings> changedManagers) {
        FaultSpec spec = RecordFiller.fill(FaultSpec.class, kind, keys);
        Targets.Order order = spec.kind().targets().order();
        List<Fault.Target> targets = targets(topology, spec.kind().targets() instanceof Targets.Border);
        if (targets.isEmpty()) {
            throw new IllegalArgumentException(this + " has no target");
        }
        return new Fault(
                spec.kind(),
                origin + spec.at(),
                spec.kind().lasting().time().orElse(Time.NEVER),
                spec.every().orElse(Time.NEVER),
                spec.times().orElse(1),
                targets,
                order.pick().orElse(targets.size()),
                order.rolling().orElse(Rolling.ALL_AT_ONCE),
                new Fault.Changes(new TreeMap<>(), changedManagers));
    }

    private List<Fault.Target> targets(Topology topology, boolean onlyOutwards) {
        List<List<Integer>> named =
                nodes.stream().map(name -> idsOf(topology, name)).toList();
        List<Integer> inside = named.stream().flatMap(List::stream).toList();
        List<Fault.Target> targets = new ArrayList<>();
        for (List<Integer> ids : named) {
            List<PortRef> ports = ids.stream()
                    .flatMap(node -> topology.cabledPorts(node).stream())
                    .filter(port -> !onlyOutwards
                            || !inside.contains(topology.peerOf(port).node()))
                    .toList();
            if (!ports.isEmpty()) {
                targets.add(new Fault.Target(ids, ports, onlyIfMaster));
            }
        }
        for (End end : cables) {
            int node = ScenarioBuilder.node(topology, end.node).id();
            targets.add(new Fault.Target(List.of(node), List.of(new PortRef(node, end.port)), false));
        }
        return targets;
    }

    /** The name of a machine stands for all its adapters. */
    private static List<Integer> idsOf(Topology topology, String name) {
        List<Integer> ids =
                topology.nodesNamed(name).stream().map(Topology.NodeSpec::id).toList();
        if (ids.isEmpty()) {
            throw new IllegalArgumentException("there is no node " + name);
        }
        return ids;
    }

    @Override
    public String toString() {
        return FamilyMember.nameOf(kind) + " " + nodes + (cables.isEmpty() ? "" : cables) + " " + keys;
    }
}
