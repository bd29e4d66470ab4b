package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users' apps, through the command line. */
@Tag("slow")
class OwnAppTest {
    static final String SCENARIO = "examples/custom-app/scenario.yaml";
    static final Path JAR = Product.CHECKOUT.resolve("examples/custom-app/target/custom-app.jar");

    static final Path TEST_CLASSES = Product.CHECKOUT.resolve("system-tests/target/test-classes");

    @TempDir
    Path dir;

    @Test
    void theExampleRunsFromItsJarOrItsClassesOnAnyNumberOfThreads() throws Exception {
        JsonNode summary = Product.run(SCENARIO, dir.resolve("jar"), "--classpath", JAR);
        Product.assertSameResult(
                summary,
                Product.run(
                        SCENARIO,
                        dir.resolve("classes"),
                        "--classpath",
                        JAR.resolveSibling("classes"),
                        "--threads",
                        3));
        assertThat(Files.readAllLines(dir.resolve("jar/output.txt")))
                .containsSubsequence("h2: lost h1: DISCONNECTED", "h2: lost h1: COMPLETION_ERROR");
    }

    @Test
    void withoutProbesItFailsAsItsReadmeSays() throws Exception {
        assertThat(rdmasim("run", SCENARIO, "--classpath", JAR, "--out", dir, "--set", "apps.Keeper.probe_every=0")
                        .expect(1)
                        .out())
                .contains("connections.half_open is 14");
    }

    @Test
    void aMissingClassOrJarIsNamed() throws Exception {
        assertThat(rdmasim("validate", SCENARIO).expect(2).err())
                .contains("scenario.yaml:6: apps.0.app: there is no class io.rdmasim.example.Holder", "--classpath");
        assertThat(rdmasim("validate", SCENARIO, "--classpath", "gone.jar")
                        .expect(2)
                        .err())
                .contains("--classpath: gone.jar: no such file");
    }

    @ParameterizedTest
    @CsvSource({
        "throws, 1, no credits left",
        "loops, 1, loops endlessly",
        "throws, 2, no credits left",
        "loops, 2, loops endlessly"
    })
    void aFailingAppEndsTheRunWithItsHostTimeAndCause(String fault, int threads, String cause) throws Exception {
        Path out = dir.resolve("out");
        Product.Result result = Product.command(
                        "env",
                        "JAVA_OPTS=-Drdmasim.callback-limit=2",
                        Product.executable(),
                        "run",
                        FaultyApp.scenario(dir, fault),
                        "--classpath",
                        TEST_CLASSES,
                        "--out",
                        out,
                        "--threads",
                        threads)
                .expect(1);
        assertThat(result.err())
                .contains("the app 'FaultyApp' failed on h2 at 0.005000000 s", cause, "FaultyApp.goWrong");
        assertThat(out.resolve("summary.json")).doesNotExist();
        if (fault.equals("throws")) {
            assertThat(rdmasim("events", out, "--type", "app.print").expect(0).out())
                    .contains("last words");
        }
    }
}
