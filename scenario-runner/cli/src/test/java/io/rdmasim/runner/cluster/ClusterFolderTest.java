package io.rdmasim.runner.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A folder whose supervisor has died and left one process running. */
class ClusterFolderTest {
    @TempDir
    Path parent;

    private Path dir;
    private Process orphan;

    /** Stands in for a service. */
    public static final class Idle {
        public static void main(String[] args) throws IOException {
            System.out.println();
            System.exit(System.in.read());
        }
    }

    @BeforeEach
    void leaveAnOrphan() throws Exception {
        dir = parent.resolve("cluster");
        ClusterFolder folder = new ClusterFolder(dir);
        try (Closeable unused = folder.claim()) {
            orphan = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Drdmasim.home=" + parent,
                            folder.newMark(),
                            "-cp",
                            Path.of(Idle.class
                                            .getProtectionDomain()
                                            .getCodeSource()
                                            .getLocation()
                                            .toURI())
                                    .toString(),
                            Idle.class.getName())
                    .start();
            assertThat(orphan.getInputStream().read()).isEqualTo('\n');
            describeOrphanIn(folder);
        }
    }

    @AfterEach
    void endIt() {
        orphan.destroyForcibly();
    }

    @Test
    void neitherDownNorUpOnACopyTouchesIt() throws Exception {
        Path copy = Files.createDirectory(parent.resolve("copy"));
        try (Stream<Path> files = Files.list(dir)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        ClusterFolder folder = new ClusterFolder(copy);
        assertThat(folder.stopCluster()).isFalse();
        folder.claim().close();
        assertThat(folder.description()).doesNotExist();
        assertThat(orphan.isAlive()).isTrue();
    }

    @Test
    void aFolderWhoseOldPidsItHasTakenOverDoesNotTouchIt() throws Exception {
        Path stale = parent.resolve("stale");
        ClusterFolder folder = new ClusterFolder(stale);
        try (Closeable unused = folder.claim()) {
            folder.newMark();
        }
        describeOrphanIn(folder);
        Files.writeString(stale.resolve("supervisor.pid"), Long.toString(orphan.pid()));
        assertThat(folder.stopCluster()).isFalse();
        assertThat(orphan.isAlive()).isTrue();
    }

    @Test
    void downStopsItAfterTheFolderHasMoved() throws Exception {
        assertThat(new ClusterFolder(Files.move(dir, parent.resolve("moved"))).stopCluster())
                .isTrue();
        assertThat(orphan.waitFor(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void upStopsItThoughTheClusterWasNeverReady() throws Exception {
        ClusterFolder folder = new ClusterFolder(dir);
        Files.delete(folder.description());
        folder.claim().close();
        assertThat(orphan.waitFor(1, TimeUnit.MINUTES)).isTrue();
    }

    private void describeOrphanIn(ClusterFolder folder) throws IOException {
        Json.write(
                folder.description(),
                new ClusterFolder.Description("", null, List.of(new ClusterFolder.Entry("kafka", orphan.pid(), ""))));
    }
}
