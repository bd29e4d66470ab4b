package io.rdmasim.formats.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Glob;
import io.rdmasim.formats.HostList;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.binding.Problems;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns selectors into nodes, in the order written and without repeats. A selector that matches nothing is an error.
 */
public final class Selectors {
    private static final String MASTER = "master-sm";

    private final Topology topology;
    private final Map<String, Setting> groups;
    private final Set<String> expanding = new HashSet<>();

    private @Nullable NodeSpec firstMaster;

    /**
     * A selector, split into whether it has {@code master-sm} and its other terms. {@code rest} is null if there are
     * none.
     */
    record MasterAndRest(boolean hasMaster, @Nullable Setting rest) {}

    /** The kind of node that a selector must select. */
    private enum Wanted {
        HOST,
        SWITCH,
        NODE;

        boolean admits(NodeSpec node) {
            return this == NODE || node.isSwitch() == (this == SWITCH);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Selectors(Topology topology, Map<String, Setting> groups) {
        this.topology = topology;
        this.groups = groups;
    }

    /** Checks every group, whether or not it is used. */
    void checkGroups(Problems problems) {
        groups.forEach((name, members) -> problems.check(() -> {
            if (name.equals("all") || name.equals(MASTER) || topology.node(name) != null) {
                throw members.error("a group cannot take a name that already selects nodes");
            }
            group(name, Wanted.NODE);
        }));
    }

    /** Returns the selected adapters. The name of a machine selects all its adapters. */
    public List<NodeSpec> hosts(Setting selector) {
        return select(selector, Wanted.HOST);
    }

    /** Returns the selected adapters of each machine, in the machine's own order. */
    List<List<NodeSpec>> byMachine(Setting selector) {
        List<NodeSpec> selected = hosts(selector);
        Set<NodeSpec> members = new HashSet<>(selected);
        return selected.stream()
                .map(adapter -> topology.leaderOf(adapter.id()))
                .distinct()
                .map(leader -> topology.siblings(leader).stream()
                        .filter(members::contains)
                        .toList())
                .toList();
    }

    /** Returns the names of the selected machines, or of single adapters where a machine is not selected whole. */
    List<String> names(Setting selector) {
        return byMachine(selector).stream()
                .flatMap(adapters -> {
                    int first = adapters.get(0).id();
                    return adapters.equals(topology.siblings(first))
                            ? Stream.of(topology.machineName(first))
                            : adapters.stream().map(NodeSpec::name);
                })
                .toList();
    }

    /** Returns the numbers of the selected hosts and switches, or of all nodes if the selector is null. */
    public BitSet chosen(@Nullable Setting selector) {
        BitSet chosen = new BitSet();
        (selector == null ? topology.nodes() : select(selector, Wanted.NODE)).forEach(node -> chosen.set(node.id()));
        return chosen;
    }

    /** Outside a fault, {@code master-sm} is the manager that wins the first election. */
    void setFirstMaster(@Nullable NodeSpec node) {
        firstMaster = node;
    }

    static MasterAndRest withoutMaster(Setting selector) {
        List<Setting> terms = selector.items().stream()
                .flatMap(item ->
                        item.parse(HostList::terms).stream().map(term -> Setting.of(item.place(), item.path(), term)))
                .toList();
        List<Setting> rest =
                terms.stream().filter(term -> !term.text().equals(MASTER)).toList();
        return rest.size() == terms.size()
                ? new MasterAndRest(false, selector)
                : new MasterAndRest(
                        true,
                        rest.isEmpty()
                                ? null
                                : new Setting(selector.place(), selector.path(), new Setting.Items(rest)));
    }

    public List<NodeSpec> switches(Setting selector) {
        return select(selector, Wanted.SWITCH);
    }

    /** Returns the hosts that {@code all} means. */
    List<NodeSpec> ordinaryHosts() {
        return ordinary(Wanted.HOST).toList();
    }

    /** Returns the selected cables, each by one end, as in {@code leaf3:7}, {@code leaf3:swp7} or {@code leaf[0-3]:[5-8]}. */
    List<PortRef> links(Setting selector) {
        Set<PortRef> ends = new LinkedHashSet<>();
        for (Setting item : selector.items()) {
            item
                    .parse(text -> HostList.terms(text).stream()
                            .flatMap(term -> link(term).stream())
                            .toList())
                    .stream()
                    .filter(end -> !ends.contains(topology.peerOf(end)))
                    .forEach(ends::add);
        }
        return nonEmpty(selector, ends);
    }

    private List<PortRef> link(String term) {
        int colon = term.lastIndexOf(':');
        if (colon < 0) {
            throw new IllegalArgumentException("'" + term + "' is not a node and port, such as leaf3:7");
        }
        String ports = term.substring(colon + 1).strip();
        List<String> names = ports.matches("[-\\d\\s]*") || ports.startsWith("[")
                ? HostList.allNumbers(ports)
                : HostList.expand(ports);
        Map<Integer, List<NodeSpec>> machines = match(term.substring(0, colon), Wanted.NODE).stream()
                .collect(Collectors.groupingBy(
                        node -> topology.leaderOf(node.id()), LinkedHashMap::new, Collectors.toList()));
        return machines.values().stream()
                .flatMap(nodes -> names.stream().flatMap(name -> cabledPorts(nodes, name).stream()))
                .toList();
    }

    /** Finds ports of a switch, or of some adapters of one machine, by a name, a glob or a number. */
    private List<PortRef> cabledPorts(List<NodeSpec> nodes, String name) {
        List<PortRef> cabled = nodes.stream()
                .flatMap(node -> topology.cabledPorts(node.id()).stream())
                .toList();
        boolean isNumber = name.matches("\\d{1,9}");
        Predicate<String> glob = Glob.matcher(name);
        List<PortRef> named = cabled.stream()
                .filter(port -> glob.test(topology.portName(port)))
                .toList();
        if (named.isEmpty() && isNumber) {
            // A port that is named by one number does not also answer to another.
            named = cabled.stream()
                    .filter(port -> port.port() == Integer.parseInt(name)
                            && !topology.portNames().getOrDefault(port, "").matches("\\d+"))
                    .toList();
        }
        if (named.isEmpty()) {
            String node = nodes.size() == 1 ? nodes.get(0).name() : nodes.get(0).machineName();
            throw new IllegalArgumentException(node + ":" + name + " has no cable"
                    + (isNumber
                            ? ""
                            : Spelling.hint(
                                    name,
                                    cabled.stream()
                                            .map(topology::portName)
                                            .distinct()
                                            .toList())));
        }
        return named;
    }

    private List<NodeSpec> select(Setting selector, Wanted wanted) {
        Set<NodeSpec> nodes = new LinkedHashSet<>();
        for (Setting item : selector.items()) {
            nodes.addAll(item.parse(text -> HostList.terms(text).stream()
                    .flatMap(term -> match(term, wanted).stream())
                    .toList()));
        }
        return nonEmpty(selector, nodes);
    }

    private List<NodeSpec> match(String term, Wanted wanted) {
        List<NodeSpec> nodes = resolve(term, wanted);
        if (nodes.isEmpty()) {
            throw new IllegalArgumentException("'" + term + "' matches no " + wanted);
        }
        for (NodeSpec node : nodes) {
            if (!wanted.admits(node)) {
                throw new IllegalArgumentException(node.name() + " is not a " + wanted);
            }
        }
        return nodes;
    }

    private List<NodeSpec> resolve(String term, Wanted wanted) {
        if (groups.containsKey(term)) {
            return group(term, wanted);
        }
        if (term.equals("all")) {
            return ordinary(wanted).toList();
        }
        if (term.equals(MASTER)) {
            if (firstMaster == null) {
                throw new IllegalArgumentException(
                        "'master-sm' needs a subnet manager of the scenario's own, and cannot stand in 'sm' or in a group");
            }
            return List.of(firstMaster);
        }
        if (term.startsWith("machine:")) {
            return ofMachines(term.substring("machine:".length()));
        }
        if (term.startsWith("index:")) {
            return byIndex(term.substring("index:".length()), wanted == Wanted.SWITCH ? wanted : Wanted.HOST);
        }
        if (term.startsWith("under:")) {
            return match(term.substring("under:".length()), Wanted.SWITCH).stream()
                    .flatMap(leaf -> topology.cabledPorts(leaf.id()).stream())
                    .map(port -> topology.node(topology.peerOf(port).node()))
                    .filter(node -> node.kind() == Topology.Kind.HOST)
                    .toList();
        }
        if (term.matches("0x\\p{XDigit}{1,16}")) {
            return byGuid(Long.parseUnsignedLong(term.substring(2), 16));
        }
        return HostList.expand(term).stream()
                .flatMap(name -> named(name, wanted))
                .toList();
    }

    private List<NodeSpec> group(String name, Wanted wanted) {
        if (!expanding.add(name)) {
            throw new IllegalArgumentException("the group '" + name + "' contains itself");
        }
        try {
            return select(requireNonNull(groups.get(name)), wanted);
        } finally {
            expanding.remove(name);
        }
    }

    private List<NodeSpec> byIndex(String ranges, Wanted wanted) {
        List<NodeSpec> all = ordinary(wanted)
                .filter(node -> topology.leaderOf(node.id()) == node.id())
                .toList();
        return HostList.allNumbers(ranges).stream()
                .map(Integer::valueOf)
                .map(index -> {
                    if (index >= all.size()) {
                        throw new IllegalArgumentException("there is no %s with index %s; the last is %s"
                                .formatted(wanted, index, all.size() - 1));
                    }
                    return all.get(index);
                })
                .flatMap(node -> topology.siblings(node.id()).stream())
                .toList();
    }

    /** Returns the adapters of the named machines. An adapter's description begins with the name of its machine. */
    private List<NodeSpec> ofMachines(String names) {
        return HostList.expand(names).stream()
                .map(Glob::matcher)
                .flatMap(machine -> ordinary(Wanted.HOST)
                        .filter(host -> machine.test(host.description().strip().split("\\s", 2)[0])))
                .toList();
    }

    /** A port's GUID comes first, because an adapter's own is made up where a file gives only its ports'. */
    private List<NodeSpec> byGuid(long guid) {
        List<NodeSpec> byPort = topology.hosts().stream()
                .filter(host ->
                        topology.cabledPorts(host.id()).stream().anyMatch(port -> topology.portGuid(port) == guid))
                .toList();
        return byPort.isEmpty()
                ? topology.nodes().stream().filter(node -> node.guid() == guid).toList()
                : byPort;
    }

    private Stream<NodeSpec> named(String name, Wanted wanted) {
        if (Glob.isPattern(name)) {
            Predicate<String> glob = Glob.matcher(name);
            return topology.nodes().stream()
                    .filter(node -> wanted.admits(node)
                            && (glob.test(node.name()) || glob.test(topology.machineName(node.id()))));
        }
        List<NodeSpec> nodes = topology.nodesNamed(name);
        if (nodes.isEmpty()) {
            List<String> known = Stream.concat(
                            groups.keySet().stream(),
                            ordinary(wanted)
                                    .flatMap(node -> Stream.of(topology.machineName(node.id()), node.name()))
                                    .distinct())
                    .toList();
            throw new IllegalArgumentException(
                    "there is no " + wanted + " or group '" + name + "'" + Spelling.hint(name, known));
        }
        return nodes.stream();
    }

    private Stream<NodeSpec> ordinary(Wanted wanted) {
        return topology.nodes().stream()
                .filter(node -> wanted.admits(node) && node.kind() != Topology.Kind.AGGREGATION_NODE);
    }

    private static <T> List<T> nonEmpty(Setting selector, Set<T> selected) {
        if (selected.isEmpty()) {
            throw selector.error("selects nothing");
        }
        return List.copyOf(selected);
    }
}
