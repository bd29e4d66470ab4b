package io.rdmasim.kafka;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToIntFunction;

/**
 * Divides a scenario into one shard per service. The shards of switches come first, then those of the subnet managers'
 * hosts, then those of the other hosts.
 */
record ClusterLayout(ShardMap map, List<Role> roles, List<String> warnings) {
    /** Below this link latency, a run's speed is limited by the number of rounds and not by the number of packets. */
    private static final long SHORT_LINK = 100 * MICROSECOND;

    /** The role of each shard of a run that has been laid out. */
    static List<Role> rolesOf(Scenario scenario, ShardMap map) {
        Role[] byShard = new Role[map.count()];
        scenario.topology().nodes().forEach(node -> byShard[map.shardOf(node.id())] = roleOf(node, scenario));
        return List.of(byShard);
    }

    static ClusterLayout of(Scenario scenario, ToIntFunction<Role> services) {
        Fabric fabric = scenario.fabric();
        Topology topology = fabric.topology();
        List<String> warnings = new ArrayList<>();
        List<Role> roles = new ArrayList<>();
        int[] shardOf = new int[topology.nodes().size()];
        for (Role role : Role.values()) {
            List<NodeSpec> nodes = topology.nodes().stream()
                    .filter(node -> topology.leaderOf(node.id()) == node.id() && roleOf(node, scenario) == role)
                    .toList();
            int available = services.applyAsInt(role);
            boolean keepTogether = role == Role.SWITCH && !ShardMap.switchesCanBeSplit(fabric);
            int shards = Math.min(nodes.size(), keepTogether ? 1 : available);
            if (shards < available && (role != Role.SM || shards > 0)) {
                warnings.add("%s of the %s %ss will be idle: %s"
                        .formatted(
                                available - shards,
                                available,
                                role,
                                keepTogether
                                        ? "fabric.timing makes the links between switches too short to cut; {host: 1ms, switch: 1ms} allows it"
                                        : "fabric.topology has only " + nodes.size() + " nodes for them"));
            }
            ShardMap.deal(nodes, roles.size(), shards, shardOf);
            roles.addAll(Collections.nCopies(shards, role));
        }
        ShardMap map = ShardMap.keepingMachinesWhole(topology, shardOf);
        long lookahead = map.horizons(scenario).lookahead();
        if (lookahead < SHORT_LINK) {
            warnings.add(String.format(
                    Locale.ROOT,
                    "fabric.timing gives links of %s, so each busy millisecond takes up to %,d rounds through Kafka; 'coarse' takes one",
                    Units.formatTime(lookahead),
                    MILLISECOND / (2 * lookahead)));
        }
        return new ClusterLayout(map, roles, warnings);
    }

    /**
     * Tells whether a scenario needs a service of this role. A subnet manager on a switch runs in the switch's service.
     */
    static boolean needs(Role role, Scenario scenario) {
        return role != Role.SM
                || scenario.managers().stream()
                        .anyMatch(manager ->
                                !scenario.topology().node(manager.node()).isSwitch());
    }

    static Role roleOf(NodeSpec node, Scenario scenario) {
        return node.isSwitch() ? Role.SWITCH : scenario.machineRunsManager(node.id()) ? Role.SM : Role.NODE;
    }
}
