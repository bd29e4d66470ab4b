package io.rdmasim.runner.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmasim.programs.NativeLauncher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A command that ran in this process, which is much quicker than starting the packaged product. */
record Cli(int status, String out, String err) {
    /** One client, whose server restarts. */
    static final String PAIR = """
            duration: 4s
            fabric: {topology: "star:3"}
            apps:
              - {app: server, hosts: h1}
              - {app: client, hosts: h2, to: h1, connections: 2, heartbeat: 300ms, reconnect: {delay: 200ms}}
            faults:
              - {at: 1s, do: restart, hosts: h1, for: 1s}
            """;

    static Cli rdmasim(Object... arguments) {
        System.setProperty("rdmasim.home", System.getProperty("rdmasim.checkout"));
        System.setProperty(NativeLauncher.REQUIRE_NAMESPACE_PROPERTY, "true");
        PrintStream oldOut = System.out;
        PrintStream oldErr = System.err;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            int status =
                    Rdmasim.execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
            return new Cli(status, out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            System.setOut(oldOut);
            System.setErr(oldErr);
        }
    }

    /** Runs a scenario into {@code folder}, and returns that. */
    static Path run(String yaml, Path folder) throws IOException {
        Path file = Files.writeString(folder.resolveSibling(folder.getFileName() + ".yaml"), yaml);
        rdmasim("run", file, "--out", folder).expect(0);
        return folder;
    }

    Cli expect(int wanted) {
        assertThat(status).as("exit status; output:%n%s%s", out, err).isEqualTo(wanted);
        return this;
    }

    List<JsonNode> jsonLines() throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(expect(0).out)
                .readAll();
    }
}
