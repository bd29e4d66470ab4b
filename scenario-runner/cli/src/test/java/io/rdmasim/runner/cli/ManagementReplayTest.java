package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run's record holds the management network, so one machine can be replayed without those that it talked to. */
class ManagementReplayTest {
    @Test
    void oneHostIsReplayedAloneFromAnExport(@TempDir Path dir) throws IOException {
        Path scenario = Files.writeString(dir.resolve("s.yaml"), """
                duration: 1s
                fabric: {topology: 'star:3'}
                apps: [{app: rc-pingpong, hosts: h2, to: h1, iters: 3}]
                """);
        Path export = dir.resolve("run.rdmasim");
        Cli.rdmasim("run", scenario, "--out", dir.resolve("run")).expect(0);
        Cli.rdmasim("export", dir.resolve("run"), export).expect(0);

        for (String host : List.of("h1", "h2")) {
            assertThat(Cli.rdmasim("replay", export, "--node", host, "--events")
                            .expect(0)
                            .out())
                    .contains("3 iters in", "replayed " + host + " alone", "match the record, and so does the digest");
        }
    }
}
