package io.rdmasim.formats.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Reads a fault's {@code set}. It writes the values into the scenario as that stands in its file, and reads the apps or
 * managers again, so they are checked as any others are.
 */
final class ChangeReader {
    private final Setting root;
    private final Scenario scenario;
    private final Function<Setting, List<Deployment>> apps;
    private final Function<Setting, List<SmSettings>> managers;

    /** The functions read the apps and the managers of a whole scenario. */
    ChangeReader(
            Setting root,
            Scenario scenario,
            Function<Setting, List<Deployment>> apps,
            Function<Setting, List<SmSettings>> managers) {
        this.root = root;
        this.scenario = scenario;
        this.apps = apps;
        this.managers = managers;
    }

    Fault.Changes read(Fault.Kind kind, Setting set, List<Fault.Target> targets) {
        return switch (kind) {
            case RESTART, CRASH -> new Fault.Changes(null, changedApps(set, targets), List.of());
            case SM_RESTART -> new Fault.Changes(null, new TreeMap<>(), changedManagers(set));
            default ->
                new Fault.Changes(set.section("rate").require("rate").parse(Units::rate), new TreeMap<>(), List.of());
        };
    }

    /** A path that does not begin with {@code apps.} is for every app on the targets. */
    private NavigableMap<Integer, Deployment> changedApps(Setting set, List<Fault.Target> targets) {
        List<Integer> onTargets = IntStream.range(0, scenario.apps().size())
                .filter(index -> targets.stream()
                        .anyMatch(
                                target -> scenario.apps().get(index).programs().containsKey(target.node())))
                .boxed()
                .toList();
        Setting changed = root;
        for (Map.Entry<String, Setting> change : set.entries().entrySet()) {
            String path = change.getKey();
            refuseIf(path.matches("(apps\\.[^.]+\\.)?(app|name|hosts|start)|apps(\\.[^.]+)?"), change.getValue());
            for (String full : path.startsWith("apps.")
                    ? List.of(path)
                    : onTargets.stream()
                            .map(index -> "apps." + index + "." + path)
                            .toList()) {
                changed = Overrides.put(changed, full, change.getValue());
            }
        }
        List<Deployment> read = apps.apply(changed);
        NavigableMap<Integer, Deployment> differing = new TreeMap<>();
        for (int index : onTargets) {
            if (!item(changed, index).equals(item(root, index))) {
                differing.put(index, read.get(index));
            }
        }
        if (differing.isEmpty()) {
            throw set.error("changes no app that runs on the fault's hosts");
        }
        return differing;
    }

    private List<SmSettings> changedManagers(Setting set) {
        Setting sm = root.entries().get("sm");
        List<String> entries = sm != null && sm.content() instanceof Setting.Items list
                ? IntStream.range(0, list.items().size())
                        .mapToObj(index -> "sm." + index + ".")
                        .toList()
                : List.of("sm.");
        Setting changed = root;
        for (Map.Entry<String, Setting> change : set.entries().entrySet()) {
            String path = change.getKey().replaceFirst("^sm\\.", "");
            refuseIf(path.matches("hosts|switches|tables"), change.getValue());
            for (String entry : entries) {
                changed = Overrides.put(changed, entry + path, change.getValue());
            }
        }
        return managers.apply(changed);
    }

    private static Setting item(Setting scenario, int index) {
        return requireNonNull(scenario.entries().get("apps")).items().get(index);
    }

    private static void refuseIf(boolean fixed, Setting value) {
        if (fixed) {
            throw value.error("a restart cannot change this");
        }
    }
}
