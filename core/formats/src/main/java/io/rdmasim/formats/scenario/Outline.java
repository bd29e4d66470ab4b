package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.app.ProgramSpec;
import io.rdmasim.sim.scenario.app.UserAppSpec;
import java.util.List;
import java.util.TreeMap;

/**
 * The part of a scenario that is needed to read a run's record: the fabric, the groups, the managers' places and the
 * apps' names. A run of another model is opened by its outline, because this release may refuse settings that the
 * release which ran it accepted.
 */
final class Outline {
    private static final List<String> PLACE_OF_MANAGER = List.of("hosts", "switches", "priority");

    private Outline() {}

    /** Returns the scenario without apps, faults, expectations and the settings of machines and managers. */
    static Setting frame(Setting root) {
        Setting frame = only(root, List.of("version", "seed", "duration", "fabric", "groups", "sm"));
        Setting sm = root.get("sm");
        return sm.isText()
                ? frame
                : frame.with(
                        "sm",
                        sm.items().stream()
                                .map(manager -> only(manager, PLACE_OF_MANAGER))
                                .toList());
    }

    /** Adds the apps to the scenario of a {@link #frame}. The apps have names, but no programs. */
    static Scenario withApps(Scenario frame, Setting root) {
        return frame.withApps(
                root.get("apps").items().stream().map(Outline::named).toList());
    }

    private static Deployment named(Setting app) {
        String name =
                UserAppSpec.shortName(app.get(app.has("name") ? "name" : "app").text());
        boolean real = app.get("app").text().equalsIgnoreCase(FamilyMember.nameOf(ProgramSpec.class));
        return new Deployment(name, 0, new TreeMap<>(), /* usesManagementNetwork= */ false, real);
    }

    private static Setting only(Setting mapping, List<String> keys) {
        return mapping.without(mapping.entries().keySet().stream()
                .filter(key -> !keys.contains(key))
                .toArray(String[]::new));
    }
}
