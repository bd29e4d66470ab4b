package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools work on a run that an app's exception has ended. */
public class FailedAppTest {
    /** Throws when the client on its host has lost its connection and made it again. */
    public record Thrower(AppContext process) implements App {
        @Override
        public void start() {
            process.newTimer(() -> {
                        throw new IllegalStateException("no credits\nleft in " + new Object());
                    })
                    .arm(3500 * Time.MILLISECOND);
        }
    }

    /** It holds no class, but serves as the classpath that an export of a run with its own apps must record. */
    @TempDir
    static Path dir;

    private static Path run;
    private static Path export;

    @BeforeAll
    static void failAndExport() throws IOException {
        String yaml = Cli.PAIR.replace("faults:", "  - {app: " + Thrower.class.getName() + ", hosts: h2}\nfaults:");
        run = dir.resolve("run");
        export = dir.resolve("run.rdmasim");
        assertThat(Cli.rdmasim("run", Files.writeString(dir.resolve("s.yaml"), yaml), "--out", run)
                        .expect(1)
                        .err())
                .contains("the events up to the failure are in " + run);
        assertThat(Cli.rdmasim("export", run, export, "--classpath", dir)
                        .expect(0)
                        .out())
                .contains("it ends where an app failed");
    }

    @Test
    void explainNamesTheFailureFirst() {
        for (Path record : List.of(run, export)) {
            assertThat(Cli.rdmasim("explain", record).expect(0).out())
                    .contains("1. the app 'Thrower' failed by itself", "2. fault 0 (restart)")
                    .contains(
                            "the app 'Thrower' on h2 failed at 3.500 s: \"java.lang.IllegalStateException: no credits left in");
        }
    }

    @Test
    void theLadderHasThePacketsUpToTheFailure() {
        String ladder = Cli.rdmasim("events", run, "--connection", "h2", "--ladder", "--classpath", dir)
                .expect(0)
                .out();
        assertThat(ladder).containsSubsequence("REQ", "RTU", "DREQ", "REJ", "RTU", "SEND", "Thrower fails");
        assertThat(Cli.rdmasim("events", export, "--connection", "h2", "--ladder", "--classpath", dir)
                        .expect(0)
                        .out())
                .isEqualTo(ladder);
    }

    @Test
    void aReplayFailsInTheSameWay() {
        for (Path record : List.of(run, export)) {
            assertThat(Cli.rdmasim("replay", record, "--classpath", dir)
                            .expect(1)
                            .err())
                    .contains("the app 'Thrower' failed on h2 at 3.5");
            assertThat(Cli.rdmasim("replay", record, "--node", "h1", "--until", "3s", "--classpath", dir)
                            .expect(0)
                            .out())
                    .contains("verified");
        }
    }
}
