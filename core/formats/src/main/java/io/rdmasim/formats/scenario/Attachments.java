package io.rdmasim.formats.scenario;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.yaml.BadSetting;
import io.rdmasim.formats.yaml.Setting;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.BiFunction;

/** Finds a file that a scenario names. */
interface Attachments {
    /** A file's name and its content. */
    record File(String name, String text) {
        /**
         * Parses the file with {@code reader}, which takes the content and the name. Its errors count as errors of the
         * setting that names the file.
         */
        <T> T read(Setting reference, BiFunction<String, String, T> reader) {
            try {
                return reader.apply(text, name);
            } catch (BadInputException e) {
                throw BadSetting.inFileOf(reference, e);
            }
        }
    }

    /** Finds the file that a setting names. {@code keptAs} is the name that the file has in a run's folder. */
    File find(Setting reference, String keptAs);

    /** The folder from which real programs and their files are found. They are not kept with a run. */
    default Path folder() {
        return Path.of("");
    }

    /** Finds files relative to the scenario's own file. */
    static Attachments beside(Path scenario) {
        return new Attachments() {
            @Override
            public Path folder() {
                return scenario.resolveSibling("");
            }

            @Override
            public File find(Setting reference, String keptAs) {
                try {
                    Path other = scenario.resolveSibling(reference.text());
                    return new File(other.toString(), TextFiles.read(other));
                } catch (BadInputException | InvalidPathException e) {
                    throw reference.error(e.getMessage()
                            + (keptAs.equals(ScenarioText.TOPOLOGY_FILE)
                                    ? " (give a file, or a formula such as fat-tree:8)"
                                    : ""));
                }
            }
        };
    }

    /** Finds only the files that were stored with the scenario. */
    static Attachments keptIn(ScenarioText text) {
        return (reference, keptAs) -> {
            String kept = keptAs.equals(ScenarioText.TOPOLOGY_FILE) ? text.topology() : text.tables();
            if (kept == null) {
                throw reference.error("this file did not come with the scenario");
            }
            return new File(keptAs, kept);
        };
    }

    /** Finds only files under {@code folder}, by paths relative to {@code base}. */
    static Attachments under(Path folder, Path base) {
        return (reference, keptAs) -> new File(
                reference.text(),
                TextFiles.readUnder(folder, base, reference.text())
                        .orElseThrow(() -> reference.error("there is no such file in the scenario folder")));
    }
}
