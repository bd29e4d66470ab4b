package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.runner.cluster.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The scenarios that come with rdmasim, by their names. */
final class ShippedScenarios implements Iterable<String> {
    private static final String SUFFIX = ".yaml";

    /**
     * Finds the scenario that the user named. An existing file wins over a shipped scenario, whose subfolder may be
     * left out of the name.
     */
    static Path find(Path given) {
        String name = given.toString();
        if (Files.exists(given) && !Files.isDirectory(given)) {
            return given;
        }
        List<String> names = names();
        Optional<String> shipped = names.stream()
                .filter(each -> each.equals(name) || each.endsWith("/" + name))
                .findFirst();
        if (shipped.isPresent()) {
            return file(shipped.get());
        }
        if (Files.isDirectory(given)) {
            throw new BadInputException(name, "is a folder; give a scenario's file");
        }
        String stem = name.replaceFirst(".*/", "").replaceFirst("\\.ya?ml$", "");
        throw new BadInputException(
                name,
                "no such file or shipped scenario"
                        + Spelling.nearest(
                                        stem,
                                        names.stream()
                                                .map(each -> each.replaceFirst(".*/", ""))
                                                .toList())
                                .map(nearest -> "; did you mean '" + nearest + "'?")
                                .orElse("; 'rdmasim scenarios' lists those"));
    }

    static Path file(String name) {
        return Installation.file("scenarios").resolve(name + SUFFIX);
    }

    /** Lists the names, with the scenarios in subfolders last. */
    static List<String> names() {
        Path folder = Installation.file("scenarios");
        try (Stream<Path> files = Files.walk(folder)) {
            return files.map(file -> folder.relativize(file).toString())
                    .filter(name -> name.endsWith(SUFFIX))
                    .map(name -> name.substring(0, name.length() - SUFFIX.length()))
                    .sorted(Comparator.comparing((String name) -> name.contains("/"))
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
    }

    /** Gives picocli the candidates for the shell's completion. */
    @Override
    public Iterator<String> iterator() {
        return names().iterator();
    }
}
