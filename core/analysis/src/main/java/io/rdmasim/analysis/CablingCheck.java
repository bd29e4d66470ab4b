package io.rdmasim.analysis;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.Cable;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.wire.LinkRate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds in a topology what an operator looks for: links that lag behind the others, missing cables, and parts that do not meet. */
public final class CablingCheck {
    /** A link that carries less than most links of its kind. */
    public record WeakLink(Cable cable, LinkRate rate, LinkRate usual) {
        /** Tells whether the link has lost lanes. Otherwise its lanes are slower. */
        public boolean isNarrow() {
            return rate.lanes() < usual.lanes();
        }
    }

    /** A machine with fewer cables than most machines of its kind have. */
    public record ShortMachine(String name, int cables, int usual) {}

    private final Topology topology;

    public CablingCheck(Topology topology) {
        this.topology = topology;
    }

    /**
     * Compares each host's link with most hosts' links, and each link between switches with most of either kind. Links
     * without a rate are passed over, and so are those of aggregation nodes, which lie inside a switch.
     */
    public List<WeakLink> weakLinks() {
        List<Cable> rated = topology.cables().stream()
                .filter(cable -> cable.rate() != null)
                .filter(cable -> Stream.of(cable.a(), cable.b())
                        .noneMatch(end -> topology.node(end.node()).kind() == Topology.Kind.AGGREGATION_NODE))
                .toList();
        Comparator<LinkRate> bySpeed = Comparator.comparingLong(LinkRate::bitsPerSecond);
        Map<Boolean, List<LinkRate>> byKind = rated.stream()
                .collect(Collectors.partitioningBy(
                        topology::joinsSwitches,
                        Collectors.mapping(cable -> requireNonNull(cable.rate()), Collectors.toList())));
        Optional<LinkRate> ofHosts = mostCommon(requireNonNull(byKind.get(false)), bySpeed);
        Optional<LinkRate> ofSwitches = Stream.concat(
                        mostCommon(requireNonNull(byKind.get(true)), bySpeed).stream(), ofHosts.stream())
                .max(bySpeed);
        return rated.stream()
                .map(cable -> new WeakLink(
                        cable,
                        requireNonNull(cable.rate()),
                        (topology.joinsSwitches(cable) ? ofSwitches : ofHosts).orElseThrow()))
                .filter(link -> bySpeed.compare(link.rate, link.usual) < 0)
                .toList();
    }

    /** Returns the adapters and switches that have no cable. */
    public List<NodeSpec> uncabled() {
        return topology.nodes().stream()
                .filter(node -> topology.cabledPorts(node.id()).isEmpty())
                .toList();
    }

    /**
     * Returns the machines that lack some of the usual cables. A dump cannot show an adapter that has no cable, so this
     * is the only sign of one. Machines are of one kind if their names differ only in digits.
     */
    public List<ShortMachine> shortMachines() {
        Map<String, Integer> cables = new LinkedHashMap<>();
        topology.hosts().stream()
                .filter(host -> host.kind() == Topology.Kind.HOST)
                .forEach(host -> cables.merge(
                        machineOf(host), topology.cabledPorts(host.id()).size(), Integer::sum));
        Map<String, List<String>> kinds = cables.keySet().stream()
                .collect(Collectors.groupingBy(
                        name -> name.replaceAll("\\d+", ""), LinkedHashMap::new, Collectors.toList()));
        List<ShortMachine> found = new ArrayList<>();
        for (List<String> names : kinds.values()) {
            int usual = mostCommon(
                            names.stream()
                                    .map(name -> cables.getOrDefault(name, 0))
                                    .toList(),
                            Comparator.<Integer>naturalOrder())
                    .orElseThrow();
            names.stream()
                    .map(name -> new ShortMachine(name, cables.getOrDefault(name, 0), usual))
                    .filter(machine -> machine.cables > 0 && machine.cables < usual)
                    .forEach(found::add);
        }
        return found;
    }

    /** Returns the sets of cabled nodes that can reach each other, largest first. */
    public List<List<NodeSpec>> parts() {
        int[] subnets = topology.subnets();
        return topology.nodes().stream()
                .filter(node -> !topology.cabledPorts(node.id()).isEmpty())
                .collect(Collectors.groupingBy(node -> subnets[node.id()], TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingInt(part -> -part.size()))
                .toList();
    }

    /** Finds the machine also where adapters are not joined, by a description such as {@code node7 mlx5_1}. */
    private static String machineOf(NodeSpec adapter) {
        String[] words = adapter.description().strip().split("\\s+", -1);
        return words.length == 2 && !words[1].matches("\\d+") ? words[0] : adapter.machineName();
    }

    /** Of values that are equally common, it returns the greatest. */
    private static <T> Optional<T> mostCommon(Collection<T> values, Comparator<T> order) {
        Map<T, Integer> counts = new LinkedHashMap<>();
        values.forEach(value -> counts.merge(value, 1, Integer::sum));
        return counts.entrySet().stream()
                .max(Map.Entry.<T, Integer>comparingByValue().thenComparing(Map.Entry::getKey, order))
                .map(Map.Entry::getKey);
    }
}
