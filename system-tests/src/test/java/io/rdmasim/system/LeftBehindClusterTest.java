package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.kafka.Bus;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The folder of a cluster of release 0.1.0, with a broker that runs on it alone, as one does after {@code up} is killed. */
@Tag("slow")
class LeftBehindClusterTest {
    private static final Path STORED = Product.CHECKOUT.resolve("system-tests/src/test/resources/release-0.1.0");
    private static final String OLD = "infiniband-20261230-110327-5731";

    @TempDir
    Path dir;

    @Test
    void itsRunsAreUsedWhileTheBrokerRunsAndReadAfterItIsKilled() throws Exception {
        Path folder = Files.createDirectory(dir.resolve("cluster"));
        Product.command("tar", "-xzf", STORED.resolve("cluster.tar.gz"), "-C", folder)
                .expect(0);
        Path run = dir.resolve("run");
        Product.run("scenarios/small-storm.yaml", run, "--set", "duration=8s", "--set", "expect={}");
        Path export = dir.resolve("run.rdmasim");
        rdmasim("export", run, export).expect(0);

        ManualCluster cluster = new ManualCluster();
        try {
            String kafka = cluster.startBroker(folder.resolve("kafka"));
            assertThat(rdmasim("explain", folder).expect(2).err()).contains("this cluster is running", "--kafka");
            rdmasim("import", export, "--kafka", kafka, "--id", "try-10").expect(0);
            LogTopic.assertHoldsEventsOf(run, kafka, "try-10");
            rdmasim("export", "inf", "--kafka", kafka, dir.resolve("old.rdmasim"))
                    .expect(0);
            rdmasim("import", dir.resolve("old.rdmasim"), "--kafka", kafka, "--id", "infiniband-again")
                    .expect(0);
            LogTopic.assertHoldsEventsOf(STORED.resolve("infiniband"), kafka, "infiniband-again");
            deleteByPrefixes(kafka);
        } finally {
            cluster.down();
        }

        assertThat(rdmasim("replay", folder, "--node", "h5").expect(0).out())
                .contains("replayed h5 alone", "and so does the digest");
    }

    private static void deleteByPrefixes(String kafka) throws Exception {
        assertThat(rdmasim("runs", "--kafka", kafka, "--delete", "infiniband-again", "--delete", "inf")
                        .expect(2)
                        .err())
                .contains(OLD + ", infiniband-again");
        assertThat(rdmasim("runs", "--kafka", kafka, "--delete", "try-1")
                        .expect(2)
                        .err())
                .contains("to delete 'try-10', give that whole id");
        assertThat(rdmasim("runs", "--kafka", kafka, "--delete", "infiniband-again", "--delete", "infiniband-2")
                        .expect(0)
                        .err())
                .contains("deleted " + OLD);
        try (Bus bus = new Bus(kafka)) {
            Product.await(
                    "the broker lists none of their topics",
                    () -> bus.admin().listTopics().names().get().stream()
                            .noneMatch(topic -> topic.contains("infiniband")));
        }
    }
}
