package io.rdmasim.formats.scenario;

import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.FaultScript;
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

/** Ways of making a scenario smaller. Each gives its settings, which may no longer be a valid scenario. */
public final class Cuts {
    private static final List<String> HOST_KEYS = List.of("hosts", "to");

    private final ScenarioFile file;
    private final Setting root;
    private final Topology topology;

    public Cuts(ScenarioFile file) {
        this.file = file;
        root = file.root();
        topology = file.scenario().topology();
    }

    public List<Setting> faults() {
        return root.get("faults").items();
    }

    /** Those that run an app, or that a fault names. */
    public List<Integer> hosts() {
        return Stream.concat(
                        file.scenario().apps().stream().flatMap(app -> app.programs().keySet().stream()),
                        faults().stream().flatMap(fault -> namedIn(fault, "hosts")))
                .distinct()
                .sorted()
                .toList();
    }

    /** One entry for each repetition and batch, with its own targets. What {@code pick} chose then no longer depends on the other faults. */
    public Setting withFaultsSpeltOut() {
        List<Setting> single = new ArrayList<>();
        for (int index = 0; index < faults().size(); index++) {
            Setting written = faults().get(index);
            for (FaultScript.Turn turn :
                    FaultScript.turnsOf(file.scenario().faults().get(index), index, file.scenario())) {
                Setting fault = written.without("name", "every", "times", "pick", "rolling")
                        .with("at", Units.formatTime(turn.at()));
                single.add(written.has("pick") || written.has("rolling") ? aimed(fault, turn.targets()) : fault);
            }
        }
        return withFaults(single);
    }

    public Setting withFaults(List<Setting> kept) {
        return root.with("faults", kept);
    }

    /** An app or a fault that is left without hosts goes. */
    public Setting withHosts(List<Integer> kept) {
        Set<Integer> hosts = Set.copyOf(kept);
        return renamed(host -> hosts.contains(host) ? topology.node(host).name() : null, List.of("apps", "faults"));
    }

    /** The hosts that are left and those of the subnet managers, on one switch. */
    public Setting onStar() {
        List<Integer> left = Stream.concat(
                        hosts().stream(), file.scenario().managers().stream().map(SmSettings::node))
                .distinct()
                .sorted()
                .toList();
        Setting moved = renamed(
                host -> left.contains(host) ? "h" + left.indexOf(host) : null,
                List.of("apps", "faults", "machines", "sm"));
        return moved.without("groups")
                .with("fabric", root.get("fabric").with("topology", "star:" + Math.max(2, left.size())));
    }

    public Setting withoutGroups() {
        return renamed(host -> topology.node(host).name(), List.of("apps", "faults", "machines", "sm"))
                .without("groups");
    }

    public Setting withOneConnectionEach() {
        return root.with(
                "apps",
                root.get("apps").items().stream()
                        .map(app -> app.has("connections") ? app.with("connections", "1") : app)
                        .toList());
    }

    public Setting endingAt(long time) {
        return withFaults(
                        faults().stream().filter(fault -> startOf(fault) < time).toList())
                .with("duration", Units.formatTime(time));
    }

    /** The faults and the end all come this much sooner. */
    public Setting earlierBy(long time) {
        return withFaults(faults().stream()
                        .map(fault -> fault.with("at", Units.formatTime(Math.max(0, startOf(fault) - time))))
                        .toList())
                .with("duration", Units.formatTime(file.scenario().duration() - time));
    }

    private static long startOf(Setting fault) {
        return fault.has("at") ? fault.get("at").time() : 0;
    }

    private Setting aimed(Setting fault, List<Fault.Target> targets) {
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
        Setting aimed = fault.without("hosts", "switches", "links");
        for (Map.Entry<String, List<String>> key : names.entrySet()) {
            aimed = aimed.with(key.getKey(), String.join(",", key.getValue()));
        }
        return aimed;
    }

    /** {@code names} gives null for a host that goes. */
    private Setting renamed(Function<Integer, @Nullable String> names, List<String> sections) {
        Setting changed = root;
        for (String section : sections.stream().filter(root::has).toList()) {
            List<Setting> items = root.get(section).items().stream()
                    .flatMap(item -> renamed(item, names).stream())
                    .toList();
            changed = root.get(section).content() instanceof Setting.Entries && !items.isEmpty()
                    ? changed.with(section, items.get(0))
                    : changed.with(section, items);
        }
        return changed;
    }

    private Optional<Setting> renamed(Setting item, Function<Integer, @Nullable String> names) {
        Setting changed = item;
        for (String key : HOST_KEYS) {
            if (item.isText()
                    || !item.has(key)
                    || Selectors.withoutMaster(item.get(key)).hasMaster()) {
                continue;
            }
            List<String> left =
                    namedIn(item, key).map(names).filter(Objects::nonNull).toList();
            if (left.isEmpty()) {
                return Optional.of(item.without(key)).filter(rest -> rest.has("links") || rest.has("switches"));
            }
            changed = changed.with(key, String.join(",", left));
            if (key.equals("to")
                    && item.has("fanout")
                    && item.get("fanout").integer(0, Integer.MAX_VALUE) >= left.size()) {
                changed = changed.without("fanout");
            }
        }
        return Optional.of(changed);
    }

    private Stream<Integer> namedIn(Setting item, String key) {
        Setting named = item.has(key) ? item.get(key) : null;
        if (named != null && isOnSwitch(file.scenario().managers())) {
            named = Selectors.withoutMaster(named).rest();
        }
        return named == null
                ? Stream.empty()
                : file.selectors().hosts(named).stream().map(NodeSpec::id);
    }

    private boolean isOnSwitch(List<SmSettings> managers) {
        return managers.stream()
                .anyMatch(manager -> topology.node(manager.node()).isSwitch());
    }
}
