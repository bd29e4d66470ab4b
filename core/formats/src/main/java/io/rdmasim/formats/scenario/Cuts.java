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

    /** Keeps only the given hosts. An app or a fault that is left without hosts is removed. */
    public Setting withHosts(List<Integer> kept) {
        Set<Integer> hosts = Set.copyOf(kept);
        return renamed(host -> hosts.contains(host) ? topology.node(host).name() : null, WORKLOAD);
    }

    /** Moves the hosts that are in use, and those of the subnet managers, to a single switch. */
    public Setting onStar() {
        List<Integer> left = Stream.concat(
                        hosts().stream(), file.scenario().managers().stream().map(SmSettings::node))
                .distinct()
                .sorted()
                .toList();
        return renamed(host -> left.contains(host) ? "h" + left.indexOf(host) : null, ALL_ENTRIES)
                .without("groups")
                .with("fabric", written(file.spec().fabric()).with("topology", "star:" + Math.max(2, left.size())));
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
