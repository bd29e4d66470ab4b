package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Machines with several adapters, in the packaged product. */
class MachinesTest {
    @TempDir
    Path dir;

    @Test
    void seleneLoadsWithItsAdaptersJoined() throws Exception {
        Path scenario = Files.writeString(dir.resolve("selene.yaml"), """
                duration: 100ms
                fabric: {topology: '%s', adapters: joined}
                apps: [{app: rping, hosts: luna-0520, to: 'index:100', adapter: mlx5_9, count: 1, start: 1ms}]
                expect: {fabric.hosts: 4341, fabric.machines: %d, apps.rping.ops: 1}
                """.formatted(
                        Product.shared("topologies/selene-compute.txt"), 458 + 11 + 666));

        assertThat(rdmasim("run", scenario, "--out", dir.resolve("out"))
                        .expect(0)
                        .out())
                .contains("luna-0520: ping data");
    }
}
