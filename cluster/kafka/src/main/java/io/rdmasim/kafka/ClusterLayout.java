package io.rdmasim.kafka;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.runtime.rounds.Schedule;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Regions;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.RegionPlacement;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Divides a scenario into one shard per service. The shards of switches come first, then those of the subnet managers'
 * hosts, then those of the other hosts. With {@code distributed} timing a switch that has hosts goes with them.
 */
record ClusterLayout(ShardMap map, List<Role> roles, List<String> warnings) {
    /** Below this link latency, a run's speed is limited by the number of rounds and not by the number of packets. */
    private static final long SHORT_LINK = 100 * MICROSECOND;

    /** The role of each shard of a run that has been laid out. */
    static List<Role> rolesOf(Scenario scenario, ShardMap map) {
        Map<Integer, List<NodeSpec>> byShard =
                scenario.topology().nodes().stream().collect(Collectors.groupingBy(node -> map.shardOf(node.id())));
        return IntStream.range(0, map.count())
                .mapToObj(shard -> roleOf(byShard.getOrDefault(shard, List.of()), scenario))
                .toList();
    }

    static ClusterLayout of(Scenario scenario, ToIntFunction<Role> services) {
        Fabric fabric = scenario.fabric();
        Topology topology = fabric.topology();
        List<String> warnings = new ArrayList<>();
        List<Role> roles = new ArrayList<>();
        int[] shardOf = new int[topology.nodes().size()];
        List<List<NodeSpec>> all = partsOf(fabric);
        for (Role role : Role.values()) {
            List<List<NodeSpec>> parts =
                    all.stream().filter(part -> roleOf(part, scenario) == role).toList();
            int available = services.applyAsInt(role);
            // Shard 0 closes the rounds, even if every switch has gone with its hosts.
            int shards = Math.max(role == Role.SWITCH ? 1 : 0, Math.min(parts.size(), available));
            if (shards < available && (role != Role.SM || shards > 0)) {
                warnings.add("%s of the %s %ss will be idle: %s"
                        .formatted(available - shards, available, role, whyIdle(role, fabric, parts.size())));
            }
            if (fabric.regions() != null) {
                RegionPlacement.spread(scenario, parts, roles.size(), shards, shardOf);
            } else {
                for (int part = 0; part < parts.size(); part++) {
                    int shard = roles.size() + part % shards;
                    parts.get(part).forEach(node -> shardOf[node.id()] = shard);
                }
            }
            roles.addAll(Collections.nCopies(shards, role));
        }
        ShardMap map = new ShardMap(shardOf);
        long lookahead = map.horizons(scenario).lookahead();
        if (lookahead < SHORT_LINK) {
            warnings.add(String.format(
                    Locale.ROOT,
                    "fabric.timing gives links of %s, so each busy millisecond takes up to %,d rounds through Kafka; 'coarse' and 'distributed' take one",
                    Units.formatTime(lookahead),
                    MILLISECOND / (Schedule.of(topology, map) == Schedule.IN_TURNS ? 2 * lookahead : lookahead)));
        }
        return new ClusterLayout(map, roles, warnings);
    }

    /** Tells whether a scenario needs a service of this role. */
    static boolean needs(Role role, Scenario scenario) {
        return role != Role.SM || partsOf(scenario.fabric()).stream().anyMatch(part -> roleOf(part, scenario) == role);
    }

    /** Returns the sets of nodes that no shard boundary may divide. */
    private static List<List<NodeSpec>> partsOf(Fabric fabric) {
        Regions regions = fabric.regions();
        if (regions != null) {
            return regions.list();
        }
        List<NodeSpec> switches = fabric.topology().switches();
        return Stream.concat(
                        ShardMap.switchesCanBeSplit(fabric) ? switches.stream().map(List::of) : Stream.of(switches),
                        fabric.topology().machines().stream().map(Topology.MachineSpec::adapters))
                .toList();
    }

    /** A subnet manager on a switch runs wherever the switch does. */
    private static Role roleOf(List<NodeSpec> nodes, Scenario scenario) {
        if (nodes.stream().allMatch(NodeSpec::isSwitch)) {
            return Role.SWITCH;
        }
        return nodes.stream().anyMatch(node -> scenario.runsManager(node.id())) ? Role.SM : Role.NODE;
    }

    private static String whyIdle(Role role, Fabric fabric, int parts) {
        if (fabric.regions() != null) {
            return "the long links cut fabric.topology into " + parts + " regions for them";
        }
        return role == Role.SWITCH && !ShardMap.switchesCanBeSplit(fabric)
                ? "fabric.timing makes the links between switches too short to cut; 'distributed' allows it"
                : "fabric.topology has only " + parts + " nodes for them";
    }
}
