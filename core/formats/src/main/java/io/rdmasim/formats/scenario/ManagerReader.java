package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.subnet.PortPolicy;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Packet;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads {@code sm}: one entry, a list of them, or {@code external}. A later entry has the first one's keys unless it gives its own. */
final class ManagerReader {
    private static final List<String> OWN_KEYS = List.of("hosts", "switches", "priority");
    private static final List<String> SHARED_KEYS = List.of(
            "routing",
            "roots",
            "tables",
            "lmc",
            "partitions",
            "broadcast_mtu",
            "sl2vl",
            "hoq_life",
            "leaf_hoq_life",
            "sweep_interval",
            "smp_timeout",
            "smp_retries",
            "smps_in_flight",
            "smp_time",
            "route_time",
            "poll_interval",
            "poll_retries",
            "query_time",
            "max_queue_time");
    private static final int HIGHEST_PRIORITY = 15;

    /** OpenSM's default. */
    private static final int SMPS_IN_FLIGHT = 4;

    /** Links this long would starve a manager with so small a window. */
    private static final long LONG_LINK = 100 * MICROSECOND;

    private static final int SMPS_IN_FLIGHT_ON_LONG_LINKS = 1024;

    // Fitted to the CPU time that OpenSM 3.3.23 takes to reroute; docs/subnet.md has the figures.
    private static final long SMP_TIME = 40 * MICROSECOND;
    private static final long ROUTE_TIME = 800 * NANOSECOND;

    private final Fabric fabric;
    private final Selectors selectors;
    private final Advice advice;
    private final Function<Setting, Routing.LoadedTables> tables;

    ManagerReader(Fabric fabric, Selectors selectors, Advice advice, Function<Setting, Routing.LoadedTables> tables) {
        this.fabric = fabric;
        this.selectors = selectors;
        this.advice = advice;
        this.tables = tables;
    }

    /** None for {@code external}. Without priorities, each manager ranks above those that are listed after it. */
    List<SmSettings> read(Setting sm) {
        if (sm.isText() && !sm.items().isEmpty()) {
            sm.choice(List.of("external"));
            return List.of();
        }
        List<Setting> entries = sm.items().isEmpty() ? List.of(Setting.of(sm.place(), sm.path(), "")) : sm.items();
        Map<NodeSpec, Section> sections = new LinkedHashMap<>();
        for (Setting entry : entries) {
            Section section = inheriting(entry, entries.get(0));
            for (NodeSpec node : sites(section)) {
                if (sections.put(node, section) != null) {
                    throw entry.error(node.name() + " already runs a subnet manager");
                }
            }
        }
        List<SmSettings> managers = new ArrayList<>();
        sections.forEach((node, section) -> {
            int rank = sections.size() - 1 - managers.size();
            if (rank > HIGHEST_PRIORITY && section.find("priority").isEmpty()) {
                throw section.whole()
                        .error("there are only 16 priorities to rank " + sections.size()
                                + " managers by; give a 'priority'");
            }
            managers.add(new SmSettings(
                    node.id(),
                    section.integer("priority", 0, HIGHEST_PRIORITY, rank),
                    routing(section),
                    ports(section),
                    timers(section)));
        });
        return managers;
    }

    private static Section inheriting(Setting entry, Setting first) {
        Map<String, Setting> keys = new LinkedHashMap<>(first.entries());
        keys.keySet().removeAll(OWN_KEYS);
        keys.putAll(entry.entries());
        if (!entry.equals(first) && entry.entries().containsKey("tables")) {
            throw entry.error("only the first entry can name 'tables'");
        }
        return new Section(
                new Setting(entry.place(), entry.path(), new Setting.Entries(keys)),
                Stream.concat(OWN_KEYS.stream(), SHARED_KEYS.stream()).toList());
    }

    /** In the order in which the two keys are written. */
    /** A machine whose adapters are on rails that do not meet runs a manager for each, as one opensm serves one port. */
    private List<NodeSpec> oneInEachSubnet(List<NodeSpec> adapters) {
        List<NodeSpec> cabled = adapters.stream()
                .filter(adapter -> !fabric.topology().cabledPorts(adapter.id()).isEmpty())
                .toList();
        if (cabled.size() < 2) {
            return cabled.isEmpty() ? adapters.subList(0, 1) : cabled;
        }
        int[] subnets = fabric.topology().subnets();
        Map<Integer, NodeSpec> firsts = new LinkedHashMap<>();
        cabled.forEach(adapter -> firsts.putIfAbsent(subnets[adapter.id()], adapter));
        return List.copyOf(firsts.values());
    }

    private List<NodeSpec> sites(Section section) {
        List<NodeSpec> nodes = new ArrayList<>();
        section.whole()
                .entries()
                .forEach((key, value) -> nodes.addAll(
                        key.equals("hosts")
                                ? selectors.byMachine(value).stream()
                                        .flatMap(adapters -> oneInEachSubnet(adapters).stream())
                                        .toList()
                                : key.equals("switches") ? selectors.switches(value) : List.of()));
        if (nodes.isEmpty()) {
            nodes.addAll(oneInEachSubnet(
                    fabric.topology().siblings(selectors.ordinaryHosts().get(0).id())));
        }
        for (NodeSpec node : nodes) {
            if (fabric.topology().cabledPorts(node.id()).isEmpty()) {
                throw section.whole()
                        .error("the subnet manager's node, " + node.name()
                                + ", has no cable; name another in sm.hosts");
            }
        }
        return nodes;
    }

    private Routing routing(Section section) {
        Routing.Engine engine = section.find("routing")
                .map(value -> value.choice(List.of(Routing.Engine.values())))
                .orElse(section.find("tables").isPresent() ? Routing.Engine.FILE : Routing.Engine.MINHOP);
        if (engine != Routing.Engine.UPDN && engine != Routing.Engine.FTREE) {
            section.find("roots")
                    .ifPresent(roots -> advice.warn(roots, "has no effect unless the routing is updn or ftree"));
        }
        Routing.LoadedTables loaded = (engine == Routing.Engine.FILE
                        ? Optional.of(section.require("tables"))
                        : section.find("tables"))
                .map(tables)
                .orElse(null);
        if (loaded != null && engine != Routing.Engine.FILE) {
            advice.warn(section.require("tables"), "has no effect unless the routing is 'file'");
        }
        List<Long> roots = section.find("roots").map(selectors::switches).orElse(List.of()).stream()
                .map(NodeSpec::guid)
                .toList();
        return new Routing(engine, roots, engine == Routing.Engine.FILE ? loaded : null);
    }

    private PortPolicy ports(Section section) {
        int lmc = section.integer("lmc", 0, 7, 0);
        int switches = fabric.topology().switches().size();
        long lids = switches + ((fabric.topology().lidsNeeded() - switches + 1L) << lmc) - 1;
        if (lids > Lid.MAX_UNICAST) {
            throw section.require("lmc")
                    .error("makes the fabric need %s LIDs, and a subnet has %s".formatted(lids, Lid.MAX_UNICAST));
        }
        PortPolicy usual = PortPolicy.OPENSM_DEFAULTS;
        return new PortPolicy(
                lmc,
                partitions(section.orEmpty("partitions")),
                section.find("sl2vl").map(this::lanes).orElse(List.of()),
                section.integer("hoq_life", 0, 31, usual.switchLife()),
                section.integer("leaf_hoq_life", 0, 31, usual.leafLife()),
                section.find("broadcast_mtu").map(FabricReader::mtu).orElse(usual.broadcastMtu()));
    }

    /** A list that is shorter than the sixteen levels repeats. */
    private List<Integer> lanes(Setting list) {
        List<Integer> lanes = new ArrayList<>();
        for (Setting item : list.items()) {
            int lane = (int) item.integer(0, Packet.MANAGEMENT_LANE);
            if (lane >= fabric.dataLanes() && lane != Packet.MANAGEMENT_LANE) {
                throw item.error("the fabric has lanes 0 to " + (fabric.dataLanes() - 1)
                        + ", and 15 discards; see fabric.virtual_lanes");
            }
            lanes.add(lane);
        }
        if (lanes.isEmpty() || lanes.size() > 16) {
            throw list.error("expected 1 to 16 lanes, one for each service level");
        }
        return IntStream.range(0, 16)
                .mapToObj(level -> lanes.get(level % lanes.size()))
                .toList();
    }

    private List<PortPolicy.Partition> partitions(Setting list) {
        Map<Integer, PortPolicy.Partition> partitions = new LinkedHashMap<>();
        Set<Integer> given = new HashSet<>();
        for (Setting item : list.list()) {
            partitions.putIfAbsent(
                    Pkey.DEFAULT_PARTITION,
                    new PortPolicy.Partition(Pkey.DEFAULT_PARTITION, 0, new TreeSet<>(), new TreeSet<>()));
            Section partition = item.section("name", "pkey", "full", "limited", "sl");
            int number = Pkey.partitionOf((int) partition.require("pkey").integer(1, 0xffff));
            if (number == 0 || !given.add(number)) {
                throw partition
                        .require("pkey")
                        .error(number == 0 ? "0x8000 names no partition" : "this partition is listed twice");
            }
            partitions.put(
                    number,
                    new PortPolicy.Partition(
                            number,
                            partition.integer("sl", 0, 15, 0),
                            members(partition, "full"),
                            members(partition, "limited")));
        }
        Map<Long, Integer> memberships = new HashMap<>();
        for (PortPolicy.Partition partition : partitions.values()) {
            Stream.concat(partition.full().stream(), partition.limited().stream())
                    .distinct()
                    .filter(guid -> partition.number() != Pkey.DEFAULT_PARTITION
                            && memberships.merge(guid, 1, Integer::sum) == Pkey.PER_BLOCK)
                    .forEach(guid -> {
                        throw list.error("the host 0x%016x is in more than the %s partitions that a switch can enforce"
                                .formatted(guid, Pkey.PER_BLOCK));
                    });
        }
        return List.copyOf(partitions.values());
    }

    private NavigableSet<Long> members(Section partition, String key) {
        return partition.find(key).map(selectors::hosts).orElse(List.of()).stream()
                .map(NodeSpec::guid)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private SmSettings.Timers timers(Section section) {
        long timeout = section.positiveTime("smp_timeout", 200 * MILLISECOND);
        advice.checkTimeout(section.orEmpty("smp_timeout"), timeout);
        return new SmSettings.Timers(
                section.time("sweep_interval", 10 * SECOND),
                timeout,
                section.integer("smp_retries", 0, 100, 3),
                section.integer(
                        "smps_in_flight",
                        1,
                        65_536,
                        fabric.hostLatency() >= LONG_LINK ? SMPS_IN_FLIGHT_ON_LONG_LINKS : SMPS_IN_FLIGHT),
                section.time("smp_time", SMP_TIME),
                section.time("route_time", ROUTE_TIME),
                section.positiveTime("poll_interval", 10 * SECOND),
                section.integer("poll_retries", 1, 1000, 4),
                section.time("query_time", 10 * MICROSECOND),
                section.time("max_queue_time", 10 * SECOND));
    }
}
