package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first hour of somebody who has only the archive. */
@Tag("slow")
class NewcomerTest {
    @TempDir
    Path dir;

    @Test
    void theArchiveRunsUnderAnyPathLocaleAndTimeZone() throws Exception {
        Path home = Files.createDirectory(dir.resolve("my tools"));
        Product.command("sh", "-c", "tar -xzf dist/target/rdmasim-*.tar.gz --strip-components 1 -C \"$1\"", "sh", home)
                .expect(0);
        Path link = Files.createSymbolicLink(dir.resolve("rdmasim"), home.resolve("bin/rdmasim"));

        // Turkish has its own letter case, and a decimal comma.
        String printed = Product.command(
                        "env",
                        "-C",
                        dir,
                        "TZ=Asia/Kathmandu",
                        "JAVA_OPTS=-Duser.language=tr -Duser.country=TR",
                        link,
                        "run",
                        "small-storm",
                        "--out",
                        "a run")
                .expect(0)
                .out();

        Product.assertSameResult(
                Product.run("scenarios/small-storm.yaml", dir.resolve("plain")),
                Json.read(dir.resolve("a run/summary.json")));
        assertThat(printed).containsPattern("median \\d\\.\\d{3} s");
    }

    @Test
    void shippedScenariosAreListedPrintedAndSuggested() throws Exception {
        assertThat(rdmasim("scenarios").expect(0).out()).containsPattern("(?m)^incidents/sdp-hang +NetPIPE");
        assertThat(rdmasim("scenarios", "sdp-hang").expect(0).out())
                .isEqualTo(Files.readString(Product.CHECKOUT.resolve("scenarios/incidents/sdp-hang.yaml")));
        assertThat(rdmasim("run", "smal-storm").expect(2).err()).contains("did you mean 'small-storm'?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"star:2", "star:3", "torus:3x3"})
    void theStarterPassesAndIsNotOverwritten(String topology) throws Exception {
        Path file = dir.resolve("new folder/first.yaml");
        rdmasim("init", topology, "--out", file).expect(0);

        assertThat(Product.run(file, dir.resolve("run"))
                        .at("/metrics/connections.lost")
                        .asInt())
                .isPositive();
        assertThat(rdmasim("init", "--out", file).expect(2).err()).contains("exists already");
    }

    @Test
    void aStarterFindsItsDumpFromAnotherFolder() throws Exception {
        Path dump = Files.writeString(
                dir.resolve("my cluster.txt"),
                rdmasim("topo", "fat-tree:4", "--format", "ibnetdiscover")
                        .expect(0)
                        .out());
        Path file = dir.resolve("scenarios/first.yaml");
        rdmasim("init", dump, "--out", file).expect(0);

        assertThat(Product.run(file, dir.resolve("run"))
                        .at("/metrics/fabric.hosts")
                        .asInt())
                .isEqualTo(16);
    }

    @Test
    void bashCompletesCommandsOptionsAndScenarios() throws Exception {
        Path script = Files.writeString(
                dir.resolve("completion"), rdmasim("completion").expect(0).out());

        assertThat(completions(script, "expl")).isEqualTo("explain");
        assertThat(completions(script, "run --clu")).isEqualTo("--cluster");
        assertThat(completions(script, "run small-s")).isEqualTo("small-storm");
    }

    @Test
    void whatCannotFitTheHeapIsRefusedBeforeItRuns() throws Exception {
        Path out = dir.resolve("run");

        assertThat(Product.command(
                                "env",
                                "JAVA_OPTS=-Xmx512m",
                                Product.executable(),
                                "run",
                                "million-reconnect",
                                "--out",
                                out)
                        .expect(2)
                        .err())
                .contains("1,000,000 connections need more than", "JAVA_OPTS=-Xmx");
        assertThat(out).doesNotExist();
    }

    @Test
    void aStarterWrittenInAContainerFindsTheSchemaFromItsOwnFolder() throws Exception {
        String schema = "RDMASIM_SCHEMA=" + dir.resolve("docs/scenario.schema.json");
        assertThat(Product.command("env", "-C", dir, schema, Product.executable(), "init")
                        .expect(0)
                        .out())
                .startsWith("# yaml-language-server: $schema=../docs/scenario.schema.json\n");
        Product.command("env", "-C", dir, schema, Product.executable(), "init", "--out", "runs/mine/first.yaml")
                .expect(0);
        assertThat(Files.readString(dir.resolve("runs/mine/first.yaml")))
                .startsWith("# yaml-language-server: $schema=../../docs/scenario.schema.json\n");
    }

    /** A hundred connections try in vain for an hour, which gives a million events. */
    @Test
    void aRunThatFitsTheHeapIsNotKilledByItsReport() throws Exception {
        Path scenario = Files.writeString(dir.resolve("outage.yaml"), """
                duration: 1h
                fabric: {topology: "star:3"}
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: h2, to: h1, connections: 100}
                faults:
                  - {at: 1s, do: restart, hosts: h1, for: 3500s}
                """);
        Path out = dir.resolve("run");
        Product.command("env", "JAVA_OPTS=-Xmx64m", Product.executable(), "run", scenario, "--out", out)
                .expect(0);
        assertThat(Json.read(out.resolve("summary.json"))
                        .at("/metrics/connections.up")
                        .asInt())
                .isEqualTo(100);
        assertThat(Files.readString(out.resolve("report.html"))).contains("\"explanation\":null");
    }

    /** The small heap can explain the run's events, but cannot keep them while the model runs. */
    @Test
    void aReportThatReadsItsEventsAgainExplainsTheSame() throws Exception {
        Path scenario = Files.writeString(dir.resolve("outage.yaml"), """
                duration: 110s
                fabric: {topology: "star:3"}
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: h2, to: h1, connections: 100}
                faults:
                  - {at: 1s, do: restart, hosts: h1, for: 100s}
                """);
        List<JsonNode> explanations = new ArrayList<>();
        for (String heap : List.of("64m", "1g")) {
            Path out = dir.resolve(heap);
            Product.command("env", "JAVA_OPTS=-Xmx" + heap, Product.executable(), "run", scenario, "--out", out)
                    .expect(0);
            String page = Files.readString(out.resolve("report.html"));
            byte[] data = page.substring(page.indexOf('{', page.indexOf("id=\"data\">")))
                    .getBytes(UTF_8);
            explanations.add(Json.read(new ByteArrayInputStream(data)).required("explanation"));
        }
        assertThat(explanations.get(0).required("failures").asInt()).isGreaterThan(15_000);
        assertThat(explanations.get(0)).isEqualTo(explanations.get(1));
    }

    @Test
    void twoRunsDoNotWriteOneCapture() throws Exception {
        Path capture = dir.resolve("both.pcap");
        Path first = dir.resolve("first");
        Product.Running run = Product.start("run", "small-storm", "--pace", "0.1", "--out", first, "--pcap", capture);
        try {
            Product.await("the run has begun", () -> Files.exists(first.resolve("scenario.yaml")));
            assertThat(rdmasim("run", "small-storm", "--out", dir.resolve("second/run"), "--pcap", capture)
                            .expect(2)
                            .err())
                    .contains("another command is writing this file");
            assertThat(dir.resolve("second")).doesNotExist();
        } finally {
            run.process().destroy();
            run.await();
        }
    }

    @Test
    void anInterruptedRunIsMarked() throws Exception {
        Path out = dir.resolve("run");
        Product.Running run = Product.start("run", "small-storm", "--pace", "0.1", "--out", out);
        Product.await("the run has begun", () -> Files.exists(out.resolve("scenario.yaml")));

        run.process().destroy();

        assertThat(run.await().err()).contains("interrupted");
        assertThat(out.resolve("summary.json")).doesNotExist();
        assertThat(rdmasim("runs", dir).expect(0).out()).containsPattern("run +interrupted");
    }

    private static String completions(Path script, String typed) throws Exception {
        return Product.command("bash", "-c", """
source "$1"
COMP_LINE="rdmasim $2"
COMP_WORDS=($COMP_LINE)
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_complete_rdmasim
echo "${COMPREPLY[@]}"
""", "bash", script, typed)
                .expect(0)
                .out()
                .strip();
    }
}
