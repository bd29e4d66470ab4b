package io.rdmasim.runner.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tests of captures and logs share. */
final class Evidence {
    static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));
    static final Path RECORDINGS = CHECKOUT.resolve("core/sim/src/test/resources/linux");

    private Evidence() {}

    static Path recording(String name) {
        return RECORDINGS.resolve(name + ".pcap");
    }

    static String explain(Path file) {
        return Cli.rdmasim("explain", file, "--all").expect(0).out();
    }

    static JsonNode json(Path file) throws IOException {
        return Cli.rdmasim("explain", file, "--json").jsonLines().get(0);
    }

    /** Returns the problems with their counts, as in "no-listener=1 slow-accept=2". */
    static String kinds(Path file) throws IOException {
        return json(file)
                .path("causes")
                .valueStream()
                .map(cause -> cause.path("kind").asText() + "=" + cause.path("count"))
                .collect(Collectors.joining(" "));
    }

    /** Runs one of Wireshark's tools, and returns what it prints. Without the tool a test is skipped, except in CI. */
    static String tool(Object... command) throws IOException, InterruptedException {
        String name = command[0].toString();
        boolean installed = Stream.of(System.getenv("PATH").split(":", -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, name)));
        assumeTrue(installed || System.getenv("CI") != null, "needs " + name);
        Process process = new ProcessBuilder(
                        Stream.of(command).map(String::valueOf).toList())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("exit status of %s", name).isZero();
        return out;
    }
}
