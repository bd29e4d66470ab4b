package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.FaultScript;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.scenario.fault.Targets;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ways of making a scenario smaller. Each cut is decided from the scenario's records, and made at the place where a
 * record is written, so that all else keeps its spelling. A cut gives settings, which may not be a valid scenario.
 */
public final class Cuts {
    private static final List<String> WORKLOAD = List.of("apps", "faults");
    private static final List<String> ALL_ENTRIES = List.of("apps", "faults", "machines", "sm");

    private final ScenarioFile file;
    private final Setting root;
    private final Topology topology;
    private final HostSelectors selectors;

    public Cuts(ScenarioFile whole) {
        // The file is read again, so that its records point into the text that has its seed and overrides written in.
        file = whole.rewritten(whole.root());
        root = written(file.spec());
        topology = file.scenario().topology();
        selectors = new HostSelectors(file);
    }

    public List<FaultSpec> faults() {
        return file.spec().faults();
    }

    /** Returns the hosts that an app or a fault names. */
    public List<Integer> hosts() {
        return WORKLOAD.stream()
                .map(root::get)
                .flatMap(selectors::namedIn)
                .distinct()
                .sorted()
                .toList();
    }

    /**
     * Gives each repetition and batch of a fault an entry of its own, with its own targets. What {@code pick} chose then
     * stays the same when other faults are removed.
     */
    public Setting withFaultsSpeltOut() {
        List<Setting> single = new ArrayList<>();
        for (int index = 0; index < faults().size(); index++) {
            FaultSpec spec = faults().get(index);
            Targets.Order order = spec.kind().targets().order();
            for (FaultScript.Turn turn :
                    FaultScript.turnsOf(file.scenario().faults().get(index), index, file.scenario())) {
                Setting fault = startingAt(spec, turn.at()).without("name", "every", "times", "pick", "rolling");
                single.add(
                        order.pick().isPresent() || order.rolling().isPresent()
                                ? withTargets(fault, turn.targets())
                                : fault);
            }
        }
        return root.with("faults", single);
    }

    /** Keeps only the given faults, which must come from {@link #faults} of this object. */
    public Setting withFaults(List<FaultSpec> kept) {
        return root.with("faults", kept.stream().map(this::written).toList());
    }

    public List<AppSpec> apps() {
        return file.spec().apps();
    }

    /** Keeps only the given apps, which must come from {@link #apps} of this object. */
    public Setting withApps(List<AppSpec> kept) {
        return root.with("apps", kept.stream().map(this::written).toList());
    }

    /** Returns the targets of a fault that has several which can be named one by one, and else none. */
    public List<Fault.Target> targetsOf(int fault) {
        List<Fault.Target> targets = file.scenario().faults().get(fault).targets();
        return targets.size() < 2 || targets.stream().anyMatch(Fault.Target::ifMaster) ? List.of() : targets;
    }

    /** Keeps only the given targets of one fault. */
    public Setting withTargets(int fault, List<Fault.Target> kept) {
        List<Setting> all = new ArrayList<>(faults().stream().map(this::written).toList());
        all.set(fault, withTargets(all.get(fault), kept));
        return root.with("faults", all);
    }

    /** Keeps only the given hosts. An app or a fault that is left without hosts is removed. */
    public Setting withHosts(List<Integer> kept) {
        Set<Integer> hosts = Set.copyOf(kept);
        return renamed(host -> hosts.contains(host) ? topology.node(host).name() : null, WORKLOAD);
    }

    /** Moves the hosts that are in use, and those of the subnet managers, to a single switch. */
    public Setting onStar() {
        List<Integer> left = hostsInUse();
        return renamed(host -> left.contains(host) ? "h" + left.indexOf(host) : null, ALL_ENTRIES)
                .without("groups")
                .with("fabric", fabricOf("star:" + Math.max(2, left.size())));
    }

    /**
     * Moves the hosts that are in use to leaves under one spine, so that those which share a switch still do. A fault on
     * such a switch moves with it, and one on any other switch goes to the spine. The result is empty if it would have no
     * fewer nodes.
     */
    public Optional<Setting> onFewestLeaves() {
        Map<Integer, List<Integer>> byLeaf = hostsInUse().stream()
                .filter(host -> !topology.node(host).isSwitch())
                .collect(Collectors.groupingBy(this::leafOf, TreeMap::new, Collectors.toList()));
        List<Integer> leaves = List.copyOf(byLeaf.keySet());
        int each = byLeaf.values().stream().mapToInt(List::size).max().orElse(0);
        if (leaves.size() * (each + 1) + 1 >= topology.nodes().size()) {
            return Optional.empty();
        }
        Map<Integer, String> names = new TreeMap<>();
        byLeaf.forEach((leaf, hosts) ->
                hosts.forEach(host -> names.put(host, "h" + (leaves.indexOf(leaf) * each + hosts.indexOf(host)))));
        Setting moved = renamed(names::get, ALL_ENTRIES).without("groups");
        List<Setting> faults =
                new ArrayList<>(moved.has("faults") ? moved.get("faults").items() : List.of());
        for (int index = 0; index < faults.size() && faults.size() == faults().size(); index++) {
            if (faults.get(index).has("switches")) {
                faults.set(index, faults.get(index).with("switches", switchesOf(index, leaves)));
            }
        }
        return Optional.of(moved.with("faults", faults)
                .with("fabric", fabricOf("leaf-spine:leaves=%s,spines=1,hosts=%s".formatted(leaves.size(), each))));
    }

    public Setting withoutGroups() {
        return renamed(host -> topology.node(host).name(), ALL_ENTRIES).without("groups");
    }

    /** A user's app that has a key {@code connections} is tried with 1 too. */
    public Setting withOneConnectionEach() {
        return root.with(
                "apps",
                file.spec().apps().stream()
                        .map(this::written)
                        .map(app -> app.has("connections") ? app.with("connections", "1") : app)
                        .toList());
    }

    public Setting endingAt(long time) {
        return withFaults(faults().stream().filter(fault -> fault.at() < time).toList())
                .with("duration", Units.formatTime(time));
    }

    /** Moves every fault, and the end of the run, this much earlier. */
    public Setting earlierBy(long time) {
        return root.with(
                        "faults",
                        faults().stream()
                                .map(fault -> startingAt(fault, Math.max(0, fault.at() - time)))
                                .toList())
                .with("duration", Units.formatTime(file.spec().duration() - time));
    }

    /** Returns the hosts that an app or a fault names, and those of the subnet managers. */
    private List<Integer> hostsInUse() {
        return Stream.concat(
                        hosts().stream(), file.scenario().managers().stream().map(SmSettings::node))
                .distinct()
                .sorted()
                .toList();
    }

    private Setting fabricOf(String formula) {
        return written(file.spec().fabric()).without("switches").with("topology", formula);
    }

    private int leafOf(int host) {
        return topology.peerOf(topology.defaultPort(host)).node();
    }

    private String switchesOf(int fault, List<Integer> leaves) {
        return file.scenario().faults().get(fault).targets().stream()
                .map(Fault.Target::node)
                .filter(node -> topology.node(node).isSwitch())
                .map(node -> leaves.contains(node) ? "leaf" + leaves.indexOf(node) : "spine0")
                .distinct()
                .collect(Collectors.joining(","));
    }

    private Setting written(Object record) {
        return file.binder().origin(record);
    }

    private Setting startingAt(FaultSpec fault, long time) {
        return written(fault).with("at", Units.formatTime(time));
    }

    private Setting withTargets(Setting fault, List<Fault.Target> targets) {
        Map<String, List<String>> names = new TreeMap<>();
        for (Fault.Target target : targets) {
            NodeSpec node = topology.node(target.node());
            boolean whole = target.nodes().size() > 1 || target.ports().equals(topology.cabledPorts(node.id()));
            names.computeIfAbsent(
                            !whole ? "links" : node.isSwitch() ? "switches" : "hosts", unused -> new ArrayList<>())
                    .add(
                            whole
                                    ? target.nodes().stream()
                                            .map(each -> topology.node(each).name())
                                            .collect(Collectors.joining(","))
                                    : topology.describe(target.ports().get(0)));
        }
        Setting changed = fault.without("hosts", "switches", "links");
        for (Map.Entry<String, List<String>> key : names.entrySet()) {
            changed = changed.with(key.getKey(), String.join(",", key.getValue()));
        }
        return changed;
    }

    /** Renames the hosts in some top-level keys. {@code names} gives null for a host that is removed. */
    private Setting renamed(Function<Integer, @Nullable String> names, List<String> sections) {
        Setting changed = root;
        for (String section : sections.stream().filter(root::has).toList()) {
            List<Setting> entries = root.get(section).items().stream()
                    .flatMap(entry -> selectors.renamedEntry(withFittingFanout(entry, names), names).stream())
                    .toList();
            changed = root.get(section).content() instanceof Setting.Entries && !entries.isEmpty()
                    ? changed.with(section, entries.get(0))
                    : changed.with(section, entries);
        }
        return changed;
    }

    /** Removes a client's {@code fanout} if it would cover all the servers that are left, since it may not exceed them. */
    private Setting withFittingFanout(Setting entry, Function<Integer, @Nullable String> names) {
        for (AppSpec app : file.spec().apps()) {
            if (app.kind() instanceof ClientSpec client
                    && client.fanout().isPresent()
                    && written(app).equals(entry)) {
                long left = selectors
                        .namedIn(written(client.to()))
                        .map(names)
                        .filter(Objects::nonNull)
                        .count();
                return client.fanout().getAsInt() < left ? entry : entry.without("fanout");
            }
        }
        return entry;
    }
}
