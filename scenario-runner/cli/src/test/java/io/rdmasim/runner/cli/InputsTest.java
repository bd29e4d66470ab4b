package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.run.FolderRun;
import io.rdmasim.formats.run.StoredRun;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands make of the files that they are given, and of the one that {@code init} writes. */
class InputsTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void aByteOrderMarkNamesTheEncoding(String encoding) throws IOException {
        Path file = Files.writeString(dir.resolve("s.yaml"), "\uFEFFa: 5µs\r\nb\r", Charset.forName(encoding));
        assertThat(TextFiles.read(file)).isEqualTo("a: 5µs\nb\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void aStrayByteIsRefusedWithItsLine(String lineEnd) throws IOException {
        Path file = Files.writeString(dir.resolve("s.yaml"), "duration: 5µs" + (lineEnd + "# caf").repeat(9000), UTF_8);
        Files.write(file, new byte[] {(byte) 0xe9, '\n'}, StandardOpenOption.APPEND);
        for (String command : List.of("validate", "topo", "explain")) {
            assertThat(rdmasim(command, file).expect(2).err())
                    .contains(file + ":9001: the byte 0xE9 is not valid UTF-8");
        }
    }

    @Test
    void halfACharacterOfUtf16IsRefused() throws IOException {
        Path file = Files.writeString(dir.resolve("s.yaml"), "\uFEFFa\nb", UTF_16LE);
        Files.write(file, new byte[] {'c'}, StandardOpenOption.APPEND);
        assertThat(rdmasim("validate", file).expect(2).err()).contains(":2: the byte 0x63 is not valid UTF-16LE");
    }

    @Test
    void everyCommandThatReadsADumpWarnsOfALinkWithOneSlowEnd() throws IOException {
        Path dump = Files.writeString(dir.resolve("dump.txt"), """
                Switch 4 "S-0002c90300000100" # "leaf" base port 0 lid 1 lmc 0
                [1] "H-0002c90300000010"[1](2c90300000011) # "n1 HCA-1" lid 2 4xEDR
                Ca 1 "H-0002c90300000010" # "n1 HCA-1"
                [1](2c90300000011) "S-0002c90300000100"[1] # lid 2 lmc 0 "leaf" lid 1 1xEDR
                """);
        Path scenario = Files.writeString(dir.resolve("s.yaml"), "duration: 1s\nfabric: {topology: dump.txt}");
        for (Cli command : List.of(
                rdmasim("topo", dump),
                rdmasim("validate", scenario),
                rdmasim("run", scenario, "--out", dir.resolve("run")))) {
            assertThat(command.expect(0).err())
                    .containsOnlyOnce("warning: " + dump + ":2: the link between leaf:1 and n1:1 is 4xEDR on this line,"
                            + " but 1xEDR on line 4; it runs at 1xEDR");
        }
    }

    @Test
    void aStarterHasRealisticLinksUnlessItIsForACluster() {
        assertThat(rdmasim("init").expect(0).out()).containsPattern("(?m)^  timing: wire ");
        assertThat(rdmasim("init", "--cluster").expect(0).out()).containsPattern("(?m)^  timing: coarse ");
    }

    @Test
    void aStoredRunOfAnotherModelOpensThoughThisReleaseRefusesItsSettings() throws IOException {
        Path stored = Path.of(System.getProperty("rdmasim.checkout"), "system-tests/src/test/resources/release-0.1.0");
        for (String name : List.of("events.pb.gz", "summary.json", "topology.txt")) {
            Files.copy(stored.resolve("infiniband").resolve(name), dir.resolve(name));
        }
        String yaml = Files.readString(stored.resolve("infiniband/scenario.yaml"))
                .replace("heartbeat:", "retired_key:")
                .replace("routing:", "retired_key:")
                .replace("do: pause", "do: retired-fault");
        assertThat(rdmasim("validate", Files.writeString(dir.resolve("scenario.yaml"), yaml))
                        .expect(2)
                        .err())
                .contains("apps.1.retired_key", "sm.retired_key", "retired-fault");

        assertThat(rdmasim("events", dir, "--node", "clients", "--connection", "n2/client/1")
                        .expect(0)
                        .out())
                .contains("n2 connection.lost app=1 connection=1");
        try (StoredRun run = new FolderRun(dir)) {
            assertThat(run.file().text().yaml()).isEqualTo(yaml);
            assertThat(run.file().expectations()).hasSize(2);
        }
    }
}
