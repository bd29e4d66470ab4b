package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Resolves a fault's {@code set}. It binds the apps or the managers again with the new values in place, so these are
 * checked as any others are, and an error points at the line of the {@code set}.
 */
final class ChangeResolver {
    private final Setting root;
    private final Scenario scenario;
    private final Resolution resolution;
    private final Function<List<AppSpec>, List<Deployment>> apps;
    private final ManagerResolver managers;

    /** {@code apps} resolves all the apps of a scenario. */
    ChangeResolver(
            Setting root,
            Scenario scenario,
            Resolution resolution,
            Function<List<AppSpec>, List<Deployment>> apps,
            ManagerResolver managers) {
        this.root = root;
        this.scenario = scenario;
        this.resolution = resolution;
        this.apps = apps;
        this.managers = managers;
    }

    /** Resolves a fault's changes. They are skipped if the apps or managers that they change have errors themselves. */
    Fault.Changes resolve(FaultKind kind, List<Fault.Target> targets) {
        return new Fault.Changes(
                kind.appChanges()
                        .filter(unused -> hasNoErrors("apps"))
                        .map(set -> changedApps(resolution.origin(set), targets))
                        .orElseGet(TreeMap::new),
                kind.managerChanges()
                        .filter(unused -> hasNoErrors("sm"))
                        .map(set -> changedManagers(resolution.origin(set)))
                        .orElse(List.of()));
    }

    private boolean hasNoErrors(String key) {
        return !resolution.problems().anyWithin(root.get(key));
    }

    /**
     * Returns the changed apps by their index. A path that does not begin with {@code apps.} applies to every app on
     * the targets.
     */
    private NavigableMap<Integer, Deployment> changedApps(Setting set, List<Fault.Target> targets) {
        List<Integer> onTargets = IntStream.range(0, scenario.apps().size())
                .filter(index -> targets.stream()
                        .flatMap(target -> target.nodes().stream())
                        .anyMatch(scenario.apps().get(index).programs()::containsKey))
                .boxed()
                .toList();
        Setting changed = root;
        for (Map.Entry<String, Setting> change : set.entries().entrySet()) {
            String path = change.getKey();
            refuseIf(
                    path.matches("apps(\\..*)?") ? !FixedKeys.isAppSetting(path) : FixedKeys.isFixedInApp(path),
                    change.getValue());
            for (String full : path.startsWith("apps.")
                    ? List.of(path)
                    : onTargets.stream()
                            .map(index -> "apps." + index + "." + path)
                            .toList()) {
                changed = Overrides.put(changed, full, change.getValue());
            }
        }
        List<Setting> before = root.get("apps").items();
        List<Setting> after = changed.get("apps").items();
        // A value that equals the app's own still counts, because it may undo an earlier fault's change.
        List<Integer> addressed = onTargets.stream()
                .filter(index -> !after.get(index).equals(before.get(index)))
                .toList();
        if (addressed.isEmpty()) {
            throw set.error("changes no app that runs on the fault's hosts");
        }
        List<Deployment> resolved = apps.apply(after.stream()
                .flatMap(app -> resolution.binder().bind(AppSpec.class, app).stream())
                .toList());
        NavigableMap<Integer, Deployment> differing = new TreeMap<>();
        if (resolved.size() == after.size()) {
            for (int index : addressed) {
                refuseIf(
                        !resolved.get(index)
                                        .programs()
                                        .keySet()
                                        .containsAll(scenario.apps()
                                                .get(index)
                                                .programs()
                                                .keySet())
                                && !after.get(index)
                                        .get("adapter")
                                        .equals(before.get(index).get("adapter")),
                        after.get(index).get("adapter"));
                Setting folder = after.get(index).get(ProgramPaths.KEY);
                refuseIf(
                        resolved.get(index).real()
                                && !folder.equals(before.get(index).get(ProgramPaths.KEY)),
                        folder);
                differing.put(index, resolved.get(index));
            }
        }
        return differing;
    }

    private List<SmSettings> changedManagers(Setting set) {
        List<Setting> written = root.get("sm").items();
        List<ManagerSpec> entries = new ArrayList<>();
        for (Setting entry : written.isEmpty() ? List.of(Setting.of(set.place(), "sm", "")) : written) {
            Setting changed = entry;
            for (Map.Entry<String, Setting> change : set.entries().entrySet()) {
                String path = change.getKey().replaceFirst("^sm\\.", "");
                refuseIf(FixedKeys.isFixedInManager(path), change.getValue());
                changed = Overrides.put(changed, path, change.getValue());
            }
            entries.add(managers.bind(changed));
        }
        return managers.resolve(entries);
    }

    private static void refuseIf(boolean fixed, Setting value) {
        if (fixed) {
            throw value.error("a restart cannot change this");
        }
    }
}
