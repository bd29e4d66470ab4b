package io.rdmasim.formats.programs;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.scenario.program.Program;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the executables and the other files that a scenario's programs name. */
public final class ProgramFiles {
    private ProgramFiles() {}

    /** Returns each file once. Throws {@link BadInputException} for one that is missing or cannot be used. */
    public static List<Path> namedBy(List<Program> programs) {
        Map<String, Path> executables = new LinkedHashMap<>();
        Map<String, Path> others = new LinkedHashMap<>();
        for (Program program : programs) {
            executables.computeIfAbsent(program.command().executable(), name -> executable(name, program));
            for (String file : program.command().files()) {
                others.computeIfAbsent(file, name -> regularFile(Path.of(name), "apps." + program.name() + ".files"));
            }
        }
        return Stream.concat(executables.values().stream(), others.values().stream())
                .distinct()
                .toList();
    }

    /** The folders on this process's {@code PATH}. */
    public static List<Path> searchPath() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder).toAbsolutePath())
                .toList();
    }

    /** Finds the executable file at an absolute path, or for a name on this process's {@code PATH}. */
    public static Optional<Path> findExecutable(String name) {
        return (name.contains("/")
                        ? Stream.of(Path.of(name))
                        : searchPath().stream().map(folder -> folder.resolve(name)))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private static Path executable(String name, Program program) {
        String place = "apps." + program.name() + ".command";
        return findExecutable(name)
                .orElseThrow(() -> new BadInputException(
                        place,
                        name.contains("/")
                                ? regularFile(Path.of(name), place) + " is not executable"
                                : "there is no program '%s' on PATH; install it, or give its path, as in ./%s"
                                        .formatted(name, name)));
    }

    private static Path regularFile(Path file, String place) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new BadInputException(
                    place,
                    file
                            + (!Files.exists(file)
                                    ? ": no such file"
                                    : Files.isRegularFile(file) ? ": permission denied" : " is not a plain file"));
        }
        return file;
    }
}
