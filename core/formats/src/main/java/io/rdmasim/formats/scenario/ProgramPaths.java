package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Makes the paths of real programs and their files absolute, and lets a copy of the scenario find them from anywhere. */
final class ProgramPaths {
    static final String KEY = "relative_to";

    private final Path base;

    /** The indexes of the apps that have a relative path, whether as they are written or after a fault's {@code set}. */
    private final Set<Integer> anchored = new ConcurrentSkipListSet<>();

    /** {@code base} is the scenario's folder. */
    ProgramPaths(Path base) {
        this.base = base.toAbsolutePath();
    }

    String locate(int app, Optional<String> folder, String path) {
        if (!Path.of(path).isAbsolute()) {
            anchored.add(app);
        }
        return absolute(base.resolve(folder.orElse("")).resolve(path));
    }

    /** Writes the scenario's folder into the apps that depend on it. */
    Setting anchor(Setting root) {
        if (anchored.isEmpty()) {
            return root;
        }
        List<Setting> apps = new ArrayList<>(root.get("apps").items());
        for (int app : anchored) {
            Setting entry = apps.get(app);
            apps.set(
                    app,
                    entry.with(
                            KEY,
                            absolute(
                                    entry.has(KEY) ? base.resolve(entry.get(KEY).text()) : base)));
        }
        return root.with("apps", apps);
    }

    /** Drops each ".", but keeps "..", whose meaning depends on symbolic links. */
    private static String absolute(Path path) {
        return path.toString().replaceAll("/\\.(?=/.)|(?<=.)/\\.$", "");
    }
}
