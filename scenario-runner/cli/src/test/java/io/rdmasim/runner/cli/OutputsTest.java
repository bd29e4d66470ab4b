package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;

/** No output destroys a file that it should not, and a refused command leaves no trace. */
class OutputsTest {
    @TempDir
    static Path home;

    @TempDir
    Path dir;

    @BeforeAll
    static void makeFilesThatCouldBeLost() throws IOException {
        Cli.run(Cli.PAIR, home.resolve("s"));
        Cli.run(Cli.PAIR, home.resolve("other"));
        rdmasim("export", home.resolve("s"), home.resolve("x.rdmasim")).expect(0);
        Files.copy(home.resolve("x.rdmasim"), home.resolve("export.pcap"));
        Files.copy(home.resolve("s.yaml"), home.resolve("scenario.csv"));
        Files.writeString(
                home.resolve("fabric.csv"),
                rdmasim("topo", "star:3", "--format", "ibnetdiscover").out());
        Files.writeString(home.resolve("dump.yaml"), Cli.PAIR.replace("star:3", "fabric.csv"));
        Files.writeString(home.resolve("kafka.pcap"), "client.id=mine\n");
        new ZipOutputStream(Files.newOutputStream(home.resolve("apps.xml"))).close();
        Files.writeString(home.resolve("old.pcap"), "an earlier capture");
        Files.writeString(home.resolve("notes.txt"), "notes");
        Files.writeString(Files.createDirectory(home.resolve("work")).resolve("scenario.yaml"), Cli.PAIR);
        Files.writeString(home.resolve("work/topology.txt"), "another fabric");
        Files.createSymbolicLink(home.resolve("soft.pcap"), Path.of("notes.txt"));
        Files.createSymbolicLink(home.resolve("dangling.pcap"), Path.of("out/events.pb.gz"));
        Files.createSymbolicLink(home.resolve("loop.pcap"), Path.of("loop.pcap"));
        Files.createSymbolicLink(home.resolve("alias"), Path.of("other"));
        Files.createLink(home.resolve("hard.json"), home.resolve("other/summary.json"));
    }

    /** A word that begins with {@code @} is a path under {@link #home}. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run @s.yaml --out @out --pcap @s.yaml                     | is an input
            run @s.yaml --out @out --pcap @new/../s.yaml              | is an input
            run @s.yaml --out @out --pcap @notes.txt                  | only a .pcap file is replaced
            run @s.yaml --out @out --pcap @soft.pcap                  | notes.txt, exists already
            run @s.yaml --out @out --pcap @out/events.pb.gz           | belongs to the run
            run @s.yaml --out @out --pcap @out/summary.json           | belongs to the run
            run @s.yaml --out @out --pcap @dangling.pcap              | belongs to the run
            run @s.yaml --out @out --pcap @loop.pcap                  | symbolic links
            run @s.yaml --out @out --pcap @out                        | needed as the run's folder
            run @s.yaml --out @out --pcap @work                       | is a folder
            run @s.yaml --out @out --pcap @notes.txt/a.pcap           | is not a folder
            run @s.yaml --out @out --pcap @old.pcap --capture h9      | h9
            run @s.yaml --out @s --pcap @old.pcap                     | already holds
            run @s.yaml --out @notes.txt --pcap @old.pcap             | notes.txt
            run @s.yaml --out @new/../work                            | already holds scenario.yaml
            run @s.yaml --out @out --pcap @kafka.pcap --kafka 127.0.0.1:1 --kafka-config @kafka.pcap | is an input
            ibsim @s.yaml --port 0 --out @out --pcap @s.yaml          | is an input
            events @x.rdmasim --pcap @x.rdmasim                       | is an input
            events @export.pcap --pcap @export.pcap                   | is an input
            events @s --pcap @old.pcap                                | holds no packets
            events @s --perfetto @s/summary.json                      | belongs to the run
            events @s --perfetto @alias/summary.json                  | belongs to the run
            events @s --perfetto @hard.json                           | is a hard link
            events @s --perfetto @new/t.json --connection h0/5        | no event of such a connection
            replay @x.rdmasim --pcap @x.rdmasim                       | is an input
            replay @s --out @out --pcap @out/scenario.yaml            | belongs to the run
            replay @s --out @out --pcap @old.pcap --from 3s --set faults.0.for=2s | give an earlier --from
            sweep @s.yaml --csv @s.yaml                               | is an input
            sweep @scenario.csv --csv @scenario.csv                   | is an input
            sweep @dump.yaml --csv @fabric.csv                        | is an input
            sweep @s.yaml --classpath @apps.xml --junit @apps.xml     | is an input
            sweep @s.yaml --csv @new/a.csv --junit @notes.txt         | only a .xml file is replaced
            sweep @s.yaml --csv @both --junit @./both                 | clashes with the file of --csv
            export @s @notes.txt                                      | exists already
            export @x.rdmasim @s/interrupted.txt                      | belongs to the run
            shrink @s.yaml --out @soft.pcap                           | exists already
            shrink @dump.yaml --out @work/small.yaml                  | needs its own topology.txt
            init --out @new/../s.yaml                                 | exists already
            init --out @s/topology.txt                                | belongs to the run
            init star:1 --out @new/first.yaml                         | two hosts
            """)
    void aRefusedCommandChangesNothing(String command, String cause) throws IOException {
        Map<Path, String> before = contents(home);
        Object[] words = Stream.of(command.split(" +"))
                .map(word -> word.startsWith("@") ? home + "/" + word.substring(1) : word)
                .toArray();
        assertThat(rdmasim(words).expect(2).err()).contains(cause);
        assertThat(contents(home)).isEqualTo(before);
    }

    @Test
    void anEarlierOutputOfTheSameKindIsReplacedWhole() throws IOException {
        Path scenario = home.resolve("s.yaml");
        for (String name : List.of("a.PCAP", "a.csv", "a.xml", "a.json")) {
            Files.writeString(dir.resolve(name), "earlier ".repeat(50_000));
        }
        Path link = Files.createSymbolicLink(dir.resolve("latest"), Path.of("a.PCAP"));
        rdmasim("run", scenario, "--out", dir.resolve("run"), "--pcap", link).expect(0);
        rdmasim("sweep", scenario, "--csv", dir.resolve("a.csv"), "--junit", dir.resolve("a.xml"))
                .expect(0);
        rdmasim("events", dir.resolve("run"), "--perfetto", dir.resolve("a.json"))
                .expect(0);
        assertThat(contents(dir).values()).noneMatch(text -> text.contains("earlier earlier"));
        assertThat(dir.resolve("a.PCAP")).isNotEmptyFile();
        assertThat(link).isSymbolicLink();
    }

    @Test
    void aCaptureMayGoIntoTheRunsFolderOrToADevice() {
        Path scenario = home.resolve("s.yaml");
        rdmasim("run", scenario, "--out", dir.resolve("a"), "--pcap", dir.resolve("a/capture"))
                .expect(0);
        assertThat(dir.resolve("a/capture")).isNotEmptyFile();
        rdmasim("run", scenario, "--out", dir.resolve("b"), "--pcap", "/dev/null")
                .expect(0);
    }

    /** Both have found the folder free, as two processes that start together do. */
    @Test
    void ofTwoRunsWithOneFolderOnlyTheFirstToBeginWritesAnything() throws IOException {
        ScenarioFile file = ScenarioFile.load(home.resolve("s.yaml"), List.of());
        RunFolder first = new RunFolder(dir.resolve("out"));
        RunFolder second = new RunFolder(dir.resolve("out"));
        first.begin(file, false).close();
        Map<Path, String> before = contents(dir);

        OutputFile capture = new OutputFile(dir.resolve("second.pcap"), OutputFile.Mode.REPLACE);
        assertThatThrownBy(() -> new RunOutput(file.with(List.of("seed=2")), second, capture, false))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("already holds events.pb.gz");
        second.releaseUnlessBegun();
        assertThat(second.markInterrupted()).isFalse();
        assertThat(contents(dir)).isEqualTo(before);
    }

    @Test
    void aControlCharacterInANameLeavesTheJunitFileWellFormed() throws Exception {
        Path scenario =
                Files.writeString(dir.resolve("a\u0001<b>\u001b.yaml"), Cli.PAIR + "expect: {connections.up: 0}");
        rdmasim("sweep", scenario, "--junit", dir.resolve("cases.xml")).expect(1);
        Element suites = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(dir.resolve("cases.xml").toFile())
                .getDocumentElement();
        assertThat(((Element) suites.getElementsByTagName("testsuite").item(0)).getAttribute("name"))
                .isEqualTo("a\\u0001<b>\\u001b.yaml");
        assertThat(suites.getTextContent()).contains("rdmasim run", "a\\u0001<b>");
    }

    @Test
    void aControlCharacterInANameDoesNotReachTheTerminal() throws IOException {
        Path run = Cli.run(Cli.PAIR, dir.resolve("two\nlines\u001b[2J"));
        assertThat(rdmasim("runs", dir).expect(0).out()).hasLineCount(2).contains("two\\u000alines\\u001b[2J");
        assertThat(rdmasim("events", run, "--node", "h\u001b[2J").expect(2).err())
                .doesNotContain("\u001b");
    }

    /** Of every file under a folder; other entries have none. */
    private static Map<Path, String> contents(Path folder) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> entries = Files.walk(folder)) {
            for (Path entry : entries.toList()) {
                contents.put(entry, Files.isRegularFile(entry) ? Files.readString(entry, ISO_8859_1) : "");
            }
        }
        return contents;
    }
}
