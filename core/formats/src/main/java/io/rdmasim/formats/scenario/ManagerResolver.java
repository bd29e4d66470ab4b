package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.subnet.PortPolicy;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.Pkey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Places the subnet managers. A later entry of {@code sm} has the first one's keys, unless it gives its own. */
final class ManagerResolver {
    /** On links with this latency or more, OpenSM's small default window of SMPs would make a sweep very slow. */
    private static final long LONG_LINK = 100 * MICROSECOND;

    private static final int SMPS_IN_FLIGHT_ON_LONG_LINKS = 1024;

    private final Resolution resolution;
    private final Function<Setting, Routing.LoadedTables> tables;

    /** {@code tables} loads the file that a setting names. */
    ManagerResolver(Resolution resolution, Function<Setting, Routing.LoadedTables> tables) {
        this.resolution = resolution;
        this.tables = tables;
    }

    /** Resolves the entries of {@code sm}. Without priorities, earlier managers rank higher. */
    List<SmSettings> resolve(List<ManagerSpec> entries) {
        Map<NodeSpec, ManagerSpec> byNode = new LinkedHashMap<>();
        for (int index = 0; index < entries.size(); index++) {
            ManagerSpec entry =
                    bind(withDefaults(resolution.origin(entries.get(index)), index == 0 ? null : entries.get(0)));
            for (NodeSpec node : sites(entry)) {
                if (byNode.put(node, entry) != null) {
                    throw resolution.origin(entry).error(node.name() + " already runs a subnet manager");
                }
            }
        }
        List<SmSettings> managers = new ArrayList<>();
        byNode.forEach((node, entry) -> {
            WrittenAt source = resolution.source(entry);
            int rank = byNode.size() - 1 - managers.size();
            if (rank > ManagerSpec.HIGHEST_PRIORITY && entry.priority().isEmpty()) {
                throw source.error(
                        "",
                        "there are only 16 priorities to rank " + byNode.size() + " managers by; give a 'priority'");
            }
            source.checkTimeout("smp_timeout", entry.timers().smpTimeout());
            managers.add(new SmSettings(
                    node.id(),
                    entry.priority().orElse(rank),
                    routing(entry, source),
                    entry.ports(resolution.fabric(), partitions(entry, source), source),
                    entry.timers()));
        });
        return managers;
    }

    /** Returns the one entry of a scenario whose {@code sm} is empty, with every key at its default. */
    List<ManagerSpec> defaults(Setting sm) {
        return List.of(bind(Setting.of(sm.place(), sm.path(), "")));
    }

    /** A manager has no required key, so this cannot fail. */
    ManagerSpec bind(Setting keys) {
        return resolution.binder().bind(ManagerSpec.class, keys).orElseThrow();
    }

    /** Adds the keys whose defaults depend on the first entry or on the fabric. */
    private Setting withDefaults(Setting entry, @Nullable ManagerSpec first) {
        Setting whole = entry;
        if (first != null) {
            if (entry.has("tables")) {
                throw entry.error("only the first entry can name 'tables'");
            }
            whole = resolution
                    .origin(first)
                    .without("hosts", "switches", "priority")
                    .overlaidWith(entry);
        }
        return whole.has("smps_in_flight") || resolution.fabric().edgeLatency() < LONG_LINK
                ? whole
                : whole.with("smps_in_flight", String.valueOf(SMPS_IN_FLIGHT_ON_LONG_LINKS));
    }

    /**
     * Returns the entry's nodes, with {@code hosts} and {@code switches} in the order in which those keys are written.
     */
    private List<NodeSpec> sites(ManagerSpec entry) {
        List<String> keys = List.copyOf(resolution.origin(entry).entries().keySet());
        List<NodeSpec> nodes = new ArrayList<>(entry.hosts().stream()
                .flatMap(hosts -> resolution.selectors().byMachine(resolution.origin(hosts)).stream())
                .flatMap(adapters -> oneInEachSubnet(adapters).stream())
                .toList());
        nodes.addAll(
                keys.indexOf("switches") < keys.indexOf("hosts") ? 0 : nodes.size(),
                entry.switches().map(resolution::switches).orElse(List.of()));
        if (nodes.isEmpty()) {
            nodes.addAll(oneInEachSubnet(
                    resolution.topology().siblings(firstCabledHost().id())));
        }
        for (NodeSpec node : nodes) {
            if (resolution.topology().cabledPorts(node.id()).isEmpty()) {
                throw resolution
                        .origin(entry)
                        .error("the subnet manager's node, " + node.name()
                                + ", has no cable; name another in sm.hosts");
            }
        }
        return nodes;
    }

    /**
     * Returns the adapters of one machine that get a manager: one in each subnet that the machine is in, because one
     * opensm serves one port.
     */
    private List<NodeSpec> oneInEachSubnet(List<NodeSpec> adapters) {
        List<NodeSpec> cabled = adapters.stream()
                .filter(adapter ->
                        !resolution.topology().cabledPorts(adapter.id()).isEmpty())
                .toList();
        if (cabled.size() < 2) {
            return cabled.isEmpty() ? adapters.subList(0, 1) : cabled;
        }
        int[] subnets = resolution.topology().subnets();
        Map<Integer, NodeSpec> firsts = new LinkedHashMap<>();
        cabled.forEach(adapter -> firsts.putIfAbsent(subnets[adapter.id()], adapter));
        return List.copyOf(firsts.values());
    }

    private Routing routing(ManagerSpec entry, WrittenAt source) {
        Routing.Engine engine =
                entry.routing().orElse(entry.tables().isPresent() ? Routing.Engine.FILE : Routing.Engine.MINHOP);
        if (entry.roots().isPresent() && engine != Routing.Engine.UPDN && engine != Routing.Engine.FTREE) {
            source.warn("roots", "has no effect unless the routing is updn or ftree");
        }
        if (entry.tables().isEmpty() && engine == Routing.Engine.FILE) {
            throw source.setting("").missing("tables");
        }
        Routing.LoadedTables loaded = entry.tables().isPresent() ? tables.apply(source.setting("tables")) : null;
        if (loaded != null && engine != Routing.Engine.FILE) {
            source.warn("tables", "has no effect unless the routing is 'file'");
        }
        List<Long> roots = entry.roots().map(resolution::switches).orElse(List.of()).stream()
                .map(NodeSpec::guid)
                .toList();
        return new Routing(engine, roots, engine == Routing.Engine.FILE ? loaded : null);
    }

    /** Returns the partitions. The default partition comes first, whether or not it is listed. */
    private List<PortPolicy.Partition> partitions(ManagerSpec entry, Source source) {
        Map<Integer, PortPolicy.Partition> partitions = new LinkedHashMap<>();
        Set<Integer> given = new HashSet<>();
        for (ManagerSpec.PartitionSpec partition : entry.partitions()) {
            partitions.putIfAbsent(
                    Pkey.DEFAULT_PARTITION,
                    new PortPolicy.Partition(Pkey.DEFAULT_PARTITION, 0, new TreeSet<>(), new TreeSet<>()));
            int number = Pkey.partitionOf(partition.pkey());
            if (number == 0 || !given.add(number)) {
                throw resolution
                        .source(partition)
                        .error("pkey", number == 0 ? "0x8000 names no partition" : "this partition is listed twice");
            }
            partitions.put(
                    number,
                    new PortPolicy.Partition(
                            number, partition.sl(), members(partition.full()), members(partition.limited())));
        }
        Map<Long, Integer> memberships = new HashMap<>();
        for (PortPolicy.Partition partition : partitions.values()) {
            Stream.concat(partition.full().stream(), partition.limited().stream())
                    .distinct()
                    .filter(guid -> partition.number() != Pkey.DEFAULT_PARTITION
                            && memberships.merge(guid, 1, Integer::sum) == Pkey.PER_BLOCK)
                    .forEach(guid -> {
                        throw source.error(
                                "partitions",
                                "the host 0x%016x is in more than the %s partitions that a switch can enforce"
                                        .formatted(guid, Pkey.PER_BLOCK));
                    });
        }
        return List.copyOf(partitions.values());
    }

    private NavigableSet<Long> members(Optional<Selector> hosts) {
        return hosts.map(resolution::hosts).orElse(List.of()).stream()
                .map(NodeSpec::guid)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Returns the first host that has a cable, or the first of all if none has. */
    private NodeSpec firstCabledHost() {
        List<NodeSpec> hosts = resolution.selectors().ordinaryHosts();
        return hosts.stream()
                .filter(host -> !resolution.topology().cabledPorts(host.id()).isEmpty())
                .findFirst()
                .orElse(hosts.get(0));
    }
}
