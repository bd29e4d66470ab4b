package io.rdmasim.formats.programs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.scenario.program.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The folders from which a service may start programs. A file counts by where it really is, whatever links lead to it. */
public record ProgramDirs(List<Path> folders) {
    /** The environment variable that gives a service its folders. */
    public static final String VARIABLE = "RDMASIM_PROGRAM_DIRS";

    /** The variables by which a scenario could have the loader run code from anywhere in a program that is allowed. */
    private static final List<String> LOADER_VARIABLES = List.of("LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH");

    /** Reads a list in the form of {@code PATH}. Unlike there, an empty entry stands for nothing. */
    public static ProgramDirs parse(String text) {
        return new ProgramDirs(Stream.of(text.split(File.pathSeparator, -1))
                .filter(entry -> !entry.isBlank())
                .map(entry -> Path.of(entry.strip()).toAbsolutePath())
                .toList());
    }

    /** The fewest folders that allow these programs. */
    public static ProgramDirs neededBy(List<Program> programs) {
        return new ProgramDirs(pathsOf(programs)
                .flatMap(path -> real(path).stream())
                .map(path -> Files.isDirectory(path) ? path : requireNonNull(path.getParent()))
                .distinct()
                .toList());
    }

    /** Throws {@link BadInputException} unless the programs, their files and what they preload all lie in the folders. */
    public void check(List<Program> programs) {
        if (folders.isEmpty() && !programs.isEmpty()) {
            throw new BadInputException(
                    VARIABLE,
                    "is not set, so this service starts no real program, such as '%s'; 'up --allow-programs' sets it"
                            .formatted(programs.get(0).command().executable()));
        }
        List<Path> allowed =
                folders.stream().flatMap(folder -> real(folder).stream()).toList();
        pathsOf(programs).forEach(path -> {
            Path real = real(path)
                    .orElseThrow(() -> new BadInputException(
                            VARIABLE, "cannot allow " + path + ", which is not an absolute path that exists"));
            if (allowed.stream().noneMatch(real::startsWith)) {
                throw new BadInputException(
                        VARIABLE,
                        "%s%s lies outside %s"
                                .formatted(path, real.equals(path) ? "" : ", which is " + real + ",", this));
            }
        });
    }

    @Override
    public String toString() {
        return folders.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** A plain name is left out, since it can only be one of the program's own files or a library of the system. */
    private static Stream<Path> pathsOf(List<Program> programs) {
        Stream<Path> loaded = programs.stream()
                .flatMap(program -> LOADER_VARIABLES.stream()
                        .map(name -> program.command().environment().getOrDefault(name, "")))
                .distinct()
                .flatMap(list -> Stream.of(list.split("[:; ]", -1)))
                .filter(entry -> !entry.matches("(\\./)?(\\.|\\w[\\w.+-]*)?"))
                .map(Path::of);
        return Stream.concat(ProgramFiles.namedBy(programs).stream(), loaded);
    }

    private static Optional<Path> real(Path path) {
        try {
            return path.isAbsolute() ? Optional.of(path.toRealPath()) : Optional.empty();
        } catch (IOException missing) {
            return Optional.empty();
        }
    }
}
