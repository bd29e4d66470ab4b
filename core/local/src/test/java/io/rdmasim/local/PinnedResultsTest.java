package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds every small shipped scenario to its digest and its metrics. Moving code may change neither. After a deliberate
 * change to the model, raise {@link Scenario#MODEL_VERSION} and run this test with {@code -Dpin} to write them anew.
 */
class PinnedResultsTest {
    private static final Path PINNED = Shipped.FOLDER.resolveSibling("core/local/src/test/resources/pinned");

    /** Too large for every build, or in need of a real subnet manager or of real programs. */
    private static final List<String> LEFT_OUT =
            List.of("million-reconnect", "reconnect-storm", "real-opensm", "real-rping");

    static List<String> scenarios() throws IOException {
        try (Stream<Path> files = Files.walk(Shipped.FOLDER)) {
            return files.map(file -> Shipped.FOLDER.relativize(file).toString())
                    .filter(name -> name.endsWith(".yaml"))
                    .map(name -> name.substring(0, name.length() - ".yaml".length()))
                    .filter(name -> !LEFT_OUT.contains(name))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void givesThePinnedResult(String name) throws IOException {
        RunResult result = Shipped.result(name);
        List<String> lines = new ArrayList<>(List.of("model " + Scenario.MODEL_VERSION, "digest " + result.digest()));
        result.metrics().forEach((metric, value) -> {
            if (value.doubleValue() != 0) {
                lines.add(metric + " "
                        + (value instanceof Long ? value : String.format(Locale.ROOT, "%.9f", value.doubleValue())));
            }
        });
        Path file = PINNED.resolve(name + ".txt");
        if (System.getProperty("pin") != null) {
            Files.createDirectories(file.getParent());
            Files.write(file, lines);
        }

        assertThat(lines).containsExactlyElementsOf(Files.readAllLines(file));
    }
}
