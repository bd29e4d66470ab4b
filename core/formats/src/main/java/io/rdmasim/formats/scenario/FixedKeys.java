package io.rdmasim.formats.scenario;

import io.rdmasim.formats.binding.Shape;
import io.rdmasim.sim.scenario.app.AppSpec;
import java.util.List;

/**
 * The keys that are settled before a run, such as where an app or a manager runs. Neither a fault's {@code set} nor a
 * replay's what-if can change them while it goes on. Paths are dotted, as {@code --set} takes them.
 */
public final class FixedKeys {
    /** The keys that every app has. {@code adapter} is not among them, because a user's app sees all adapters. */
    static final List<String> OF_APP = Shape.of(AppSpec.class).keys().stream()
            .filter(key -> !key.equals("adapter"))
            .toList();

    private static final List<String> OF_MANAGER = List.of("hosts", "switches", "tables");

    private FixedKeys() {}

    /** Tells whether a path from the top of the scenario leads to a setting that an app can take anew. */
    public static boolean isAppSetting(String path) {
        String[] steps = path.split("\\.", 3);
        return steps.length == 3 && steps[0].equals("apps") && !isFixedInApp(steps[2]);
    }

    static boolean isFixedInApp(String path) {
        return OF_APP.contains(firstStep(path));
    }

    static boolean isFixedInManager(String path) {
        return OF_MANAGER.contains(firstStep(path));
    }

    private static String firstStep(String path) {
        return path.split("\\.", 2)[0];
    }
}
