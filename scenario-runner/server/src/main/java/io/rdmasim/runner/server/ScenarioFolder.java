package io.rdmasim.runner.server;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.scenario.ScenarioFile;
import jakarta.inject.Singleton;
import jakarta.ws.rs.NotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/** The folder of scenarios that the server offers. A request can read no file outside it. */
@Singleton
public class ScenarioFolder {
    private static final int DEEPEST = 4;

    private final Path folder;

    ScenarioFolder(@ConfigProperty(name = "rdmasim.scenarios") String folder) {
        this.folder = Path.of(folder);
    }

    List<String> names() throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder, DEEPEST)) {
            return files.map(file -> folder.relativize(file).toString())
                    .filter(name -> name.matches(".*\\.ya?ml"))
                    .sorted()
                    .toList();
        }
    }

    String text(String name) {
        return Optional.of(name)
                .filter(yaml -> yaml.matches(".*\\.ya?ml"))
                .flatMap(yaml -> TextFiles.readUnder(folder, folder, yaml))
                .orElseThrow(() -> new NotFoundException("the scenario folder has no '" + name + "'"));
    }

    /**
     * Reads the posted text, or the named scenario if the text is blank. If both are given, the text's paths start at
     * the named scenario's folder, but errors do not name that scenario unless the text is its own.
     */
    ScenarioFile read(String yaml, @Nullable String name, List<String> overrides) {
        if (name == null) {
            return ScenarioFile.confined(yaml, "scenario", overrides, folder, folder);
        }
        String shipped = text(name);
        return ScenarioFile.confined(
                yaml.isBlank() ? shipped : yaml,
                yaml.isBlank() || yaml.equals(shipped) ? name : "scenario",
                overrides,
                folder,
                requireNonNull(folder.resolve(name).getParent()));
    }
}
