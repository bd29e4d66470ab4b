package io.rdmasim.sim.rig;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.program.NoLauncher;
import io.rdmasim.sim.subnet.PortPolicy;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.Pkey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Collects the parts of a test's scenario. They name every node in full, so there is no selector to resolve. */
public final class ScenarioBuilder {
    private final Topology topology;
    private final Map<String, Keys> machines = new HashMap<>();
    private final Map<String, Keys> managers = new LinkedHashMap<>();
    private final List<AppSpec> apps = new ArrayList<>();
    private final List<FaultPart> faults = new ArrayList<>();
    private long seed = 1;
    private long duration = 3600 * SECOND;
    private boolean cold;
    private Keys fabricKeys = Keys.DEFAULTS;
    private Keys everyManager = Keys.DEFAULTS;

    ScenarioBuilder(Topology topology, Part... parts) {
        this.topology = topology;
        Parts.all(parts).addTo(this);
    }

    void seed(long value) {
        seed = value;
    }

    void duration(long time) {
        duration = time;
    }

    void cold(boolean value) {
        cold = value;
    }

    void fabric(Keys keys) {
        fabricKeys = fabricKeys.and(keys);
    }

    void everyMachine(Keys keys) {
        topology.hosts().forEach(host -> machine(host.name(), keys));
    }

    void machine(String host, Keys keys) {
        machines.merge(node(topology, host).name(), keys, Keys::and);
    }

    void everyManager(Keys keys) {
        everyManager = everyManager.and(keys);
    }

    void manager(String node, Keys keys) {
        managers.put(node, keys);
    }

    void app(AppSpec app) {
        apps.add(app);
    }

    void fault(FaultPart fault) {
        faults.add(fault);
    }

    Scenario build() {
        Fabric fabric = new Fabric(topology, RecordFiller.fill(FabricSettings.class, fabricKeys));
        Map<Keys, Machine> alike = new HashMap<>();
        List<Machine> byNode = topology.nodes().stream()
                .map(node -> alike.computeIfAbsent(
                        machines.getOrDefault(node.name(), Keys.DEFAULTS),
                        keys -> RecordFiller.fill(Machine.class, keys)))
                .toList();
        List<AppKind> kinds = apps.stream().map(AppSpec::kind).toList();
        return new Scenario(
                seed,
                duration,
                fabric,
                cold,
                managers(fabric, Keys.DEFAULTS),
                byNode::get,
                IntStream.range(0, apps.size())
                        .mapToObj(index -> new Placement(apps.get(index), fabric, seed, kinds, index).deploy())
                        .toList(),
                faults.stream()
                        .map(fault -> fault.build(
                                topology,
                                0,
                                fault.managerChanges() == null ? List.of() : managers(fabric, fault.managerChanges())))
                        .toList(),
                NoLauncher.INSTANCE);
    }

    /** The first host runs a manager if no node is named. An earlier manager ranks higher. */
    private List<SmSettings> managers(Fabric fabric, Keys changes) {
        if (fabric.roce() != null) {
            return List.of();
        }
        Map<String, Keys> placed =
                managers.isEmpty() ? Map.of(topology.hosts().get(0).name(), Keys.DEFAULTS) : managers;
        List<SmSettings> built = new ArrayList<>();
        placed.forEach((node, own) -> {
            ManagerSpec spec =
                    RecordFiller.fill(ManagerSpec.class, everyManager.and(own).and(changes));
            built.add(new SmSettings(
                    node(topology, node).id(),
                    spec.priority().orElse(placed.size() - 1 - built.size()),
                    new Routing(spec.routing().orElse(Routing.Engine.MINHOP), List.of(), null),
                    spec.ports(
                            fabric,
                            spec.partitions().stream().map(this::partition).toList(),
                            new Unwritten() {}),
                    spec.timers()));
        });
        return built;
    }

    private PortPolicy.Partition partition(ManagerSpec.PartitionSpec spec) {
        return new PortPolicy.Partition(
                Pkey.partitionOf(spec.pkey()), spec.sl(), guids(spec.full()), guids(spec.limited()));
    }

    private NavigableSet<Long> guids(Optional<Selector> hosts) {
        return hosts.stream()
                .flatMap(names -> nodes(topology, names).stream())
                .map(NodeSpec::guid)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    static List<NodeSpec> nodes(Topology topology, Selector names) {
        return names.items().stream().map(name -> node(topology, name)).toList();
    }

    static NodeSpec node(Topology topology, String name) {
        return requireNonNull(topology.node(name), () -> "there is no node " + name);
    }
}
