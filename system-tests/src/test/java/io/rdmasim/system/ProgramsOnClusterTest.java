package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real programs on the services of the packaged product, as a user who is not root. */
@Tag("slow")
class ProgramsOnClusterTest {
    private static final String NOBODY = "65534";

    @TempDir
    Path dir;

    @Test
    void rpingAndPerftestGiveTheDigestOfOneProcessThoughTheirServiceIsKilled() throws Exception {
        Product.require(
                Product.succeeds("sh", "-c", "command -v rping && command -v ib_write_bw"),
                "needs rdmacm-utils and perftest");
        // Another user may not be able to reach the checkout.
        Product.command("cp", "-r", Product.executable().getParent().getParent(), dir.resolve("home"))
                .expect(0);
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxrwxrwx"));
        Files.writeString(dir.resolve("s.yaml"), """
                duration: 2s
                fabric: {topology: 'star:5', timing: coarse}
                apps:
                  - {app: program, name: ping-server, hosts: h1, command: rping -s -C 80}
                  - {app: program, name: ping, hosts: h2, command: rping -c -a h1 -C 80 -V, start: 50ms}
                  - {app: program, name: bw-server, hosts: h3, command: ib_write_bw -n 200 -s 4096}
                  - {app: program, name: bw, hosts: h4, command: ib_write_bw -n 200 -s 4096 h3, start: 50ms}
                expect: {apps.ping.succeeded: 1, apps.bw.succeeded: 1, apps.bw-server.succeeded: 1}
                """);
        run(/* dropRoot= */ true, "local").await().expect(0);
        run(/* dropRoot= */ false, "as-caller").await().expect(0);
        assertThat(Json.read(dir.resolve("as-caller/summary.json")).required("digest"))
                .as("the digest does not depend on the user, even if that is root")
                .isEqualTo(Json.read(dir.resolve("local/summary.json")).required("digest"));

        Product.Running onCluster = run(/* dropRoot= */ true, "cluster", "--cluster", "--pace", "0.2");
        try {
            Product.await(
                    "the run has begun",
                    () -> !onCluster.process().isAlive()
                            || Files.readString(onCluster.err()).contains("on the services"));
            ProcessHandle service = nodeService();
            Product.await(
                    "perftest has finished, and rping is in the middle of its work",
                    () -> !onCluster.process().isAlive()
                            || (count(service, "rping") == 2 && count(service, "ib_write_bw") == 0));
            assertThat(onCluster.process().isAlive())
                    .as(Files.readString(onCluster.err()))
                    .isTrue();
            List<ProcessHandle> programs = service.descendants().toList();
            assertThat(programs)
                    .filteredOn(program -> program.info().command().orElse("").endsWith("/rping"))
                    .hasSize(2)
                    .noneMatch(program -> program.info().user().orElseThrow().equals("root"));
            service.destroyForcibly();
            // A process that has ended but has not been reaped has no command.
            Product.await(
                    "no program outlives its service",
                    () -> programs.stream()
                            .allMatch(program -> program.info().command().isEmpty()));
            onCluster.await().expect(0);
        } finally {
            onCluster.process().destroy();
        }

        Product.assertSameResult(
                Json.read(dir.resolve("local/summary.json")), Json.read(dir.resolve("cluster/summary.json")));
        assertThat(dir.resolve("cluster/output.txt")).hasSameTextualContentAs(dir.resolve("local/output.txt"));
        assertThat(dir.resolve("cluster/series.csv")).hasSameBinaryContentAs(dir.resolve("local/series.csv"));
        assertThat(Files.readAllLines(dir.resolve("cluster/programs.sha256")))
                .anyMatch(line -> line.contains("libibverbs"))
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(dir.resolve("local/programs.sha256")));
    }

    private static long count(ProcessHandle service, String program) {
        return service.descendants()
                .filter(child -> child.info().command().orElse("").endsWith("/" + program))
                .count();
    }

    private ProcessHandle nodeService() throws IOException {
        JsonNode processes =
                Json.read(dir.resolve("cluster/cluster/cluster.json")).required("processes");
        JsonNode service = processes.get(processes.findValuesAsText("role").indexOf("node-service"));
        return ProcessHandle.of(service.required("pid").asLong()).orElseThrow();
    }

    private Product.Running run(boolean dropRoot, String out, String... options) throws IOException {
        List<Object> command =
                new ArrayList<>(List.of("env", "--chdir=" + dir, "JAVA_OPTS=-Drdmasim.require-network-namespace=true"));
        if (dropRoot && System.getProperty("user.name").equals("root")) {
            command.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        }
        command.addAll(List.of(dir.resolve("home/bin/rdmasim"), "run", "s.yaml", "--allow-programs", "--out", out));
        command.addAll(List.of(options));
        return Product.startCommand(command.toArray());
    }
}
