package io.rdmasim.runner.cli;

import io.rdmasim.formats.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "scenarios", description = "List the shipped scenarios, or print one.")
final class ScenariosCommand implements Runnable {
    @Parameters(
            paramLabel = "NAME",
            arity = "0..1",
            description = "Print this one, to copy and change.",
            completionCandidates = ShippedScenarios.class)
    private @Nullable Path name;

    @Override
    public void run() {
        if (name != null) {
            System.out.print(TextFiles.read(ShippedScenarios.find(name)));
            return;
        }
        Columns.of(ShippedScenarios.names().stream()
                        .map(each -> List.of(each, firstSentence(ShippedScenarios.file(each))))
                        .toList())
                .forEach(System.out::println);
    }

    /** Returns the first sentence of the comment at the top of a scenario. */
    private static String firstSentence(Path file) {
        return TextFiles.read(file)
                .lines()
                .takeWhile(line -> line.startsWith("#"))
                .map(line -> line.substring(1).strip())
                .collect(Collectors.joining(" "))
                .replaceFirst("\\. .*", ".");
    }
}
