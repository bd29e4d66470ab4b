package io.rdmasim.formats.topology;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Groups the adapters of a topology file into machines. rdma-ndd sets an adapter's description to its host's name
 * followed by its device's name.
 */
public final class JoinedAdapters {
    /**
     * The most adapters of one machine. If more share their first word, it is a vendor's name, which an adapter has
     * until its host renames it.
     */
    static final int MAX_PER_MACHINE = 32;

    /** Orders adapters by device name, with mlx5_2 before mlx5_10. */
    private static final Comparator<NodeSpec> BY_DEVICE =
            Comparator.comparingInt((NodeSpec node) -> node.name().length()).thenComparing(NodeSpec::name);

    private JoinedAdapters() {}

    /**
     * Returns the same nodes and cables, with the adapters joined. It throws IllegalArgumentException with the cause.
     */
    public static Topology of(Topology separate) {
        if (separate.hasJoinedAdapters()) {
            return separate;
        }
        Map<String, List<NodeSpec>> machines = new LinkedHashMap<>();
        separate.hosts().stream()
                .filter(host ->
                        host.kind() == Topology.Kind.HOST && !word(host, 0).isEmpty())
                .forEach(host -> machines.computeIfAbsent(word(host, 0), unused -> new ArrayList<>())
                        .add(host));
        Map<Integer, String> names = new HashMap<>();
        machines.forEach((machine, adapters) -> name(machine, adapters, names));

        Topology joined = new Topology();
        for (NodeSpec node : separate.nodes()) {
            joined.add(
                    names.getOrDefault(node.id(), node.name()),
                    node.description(),
                    node.kind(),
                    node.guid(),
                    node.portCount());
            for (int port = 1; port <= node.portCount() && !node.isSwitch(); port++) {
                joined.setPortGuid(new PortRef(node.id(), port), separate.portGuid(new PortRef(node.id(), port)));
            }
        }
        separate.cables().forEach(cable -> joined.connect(cable.a(), cable.b(), cable.rate(), cable.latency()));
        separate.portNames().forEach(joined::setPortName);
        separate.lids().forEach(joined::setLid);
        machines.forEach((machine, adapters) -> joined.join(
                machine,
                adapters.stream()
                        .map(adapter -> joined.node(adapter.id()))
                        .sorted(BY_DEVICE)
                        .toList()));
        return joined;
    }

    /**
     * Names a machine's adapters. If their descriptions do not tell them apart, they are numbered in the order of their
     * GUIDs.
     */
    private static void name(String machine, List<NodeSpec> adapters, Map<Integer, String> names) {
        if (adapters.size() > MAX_PER_MACHINE) {
            throw new IllegalArgumentException(
                    "the descriptions of %s adapters begin with '%s', and a machine has at most %s; do they name their hosts?"
                            .formatted(adapters.size(), machine, MAX_PER_MACHINE));
        }
        boolean named = adapters.stream()
                        .map(adapter -> word(adapter, 1))
                        .filter(device -> !device.isEmpty())
                        .distinct()
                        .count()
                == adapters.size();
        List<NodeSpec> byGuid = adapters.stream()
                .sorted(Comparator.comparingLong(NodeSpec::guid))
                .toList();
        for (NodeSpec adapter : adapters) {
            names.put(adapter.id(), machine + "/" + (named ? word(adapter, 1) : "hca" + byGuid.indexOf(adapter)));
        }
    }

    private static String word(NodeSpec node, int index) {
        String[] words = node.description().strip().split("\\s+", -1);
        return index < words.length ? NodeNames.clean(words[index]) : "";
    }
}
