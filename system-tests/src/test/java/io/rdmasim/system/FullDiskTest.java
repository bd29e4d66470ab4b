package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FullDiskTest {
    @TempDir
    Path dir;

    @Test
    void theRunnersDiskIsNamed() throws Exception {
        assertThat(rdmasim("run", "scenarios/small-storm.yaml", "--out", dir, "--pcap", "/dev/full")
                        .expect(3)
                        .err())
                .contains("No space left on device");
    }

    /** A limit on the size of files makes the broker's writes fail as a full disk does, and needs no privilege. */
    @Test
    void theBrokersDiskIsNamedAndNothingIsLeftRunning() throws Exception {
        Product.Result result = Product.command(
                "sh",
                "-c",
                "ulimit -f 24000; exec \"$@\"",
                "sh",
                Product.executable(),
                "run",
                "scenarios/write-bw-permutation.yaml",
                "--cluster",
                "--out",
                dir,
                "--pcap",
                "/dev/null",
                "--set",
                "fabric.topology=star:8",
                "--set",
                "fabric.timing=coarse",
                "--set",
                "apps.write-bw.bytes=8MB");
        assertThat(result.expect(3).err()).contains("the broker cannot write to", "File too large");
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(dir.toString()));
    }
}
