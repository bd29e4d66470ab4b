package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the folder that a cluster of release 0.1.0 left. Its one run has the scenario of the stored folder {@code infiniband}. */
class StoppedClusterTest {
    private static final Path STORED =
            Path.of(System.getProperty("rdmasim.checkout"), "system-tests/src/test/resources/release-0.1.0");
    private static final String ID = "infiniband-20261230-110327-5731";

    @TempDir
    Path dir;

    private Path cluster;
    private Path segment;

    @BeforeEach
    void unpack() throws Exception {
        cluster = Files.createDirectory(dir.resolve("cluster"));
        assertThat(new ProcessBuilder(
                                "tar", "-xzf", STORED.resolve("cluster.tar.gz").toString(), "-C", cluster.toString())
                        .start()
                        .waitFor())
                .isZero();
        segment = cluster.resolve("kafka/rdmasim.run." + ID + ".events-2/00000000000000000000.log");
    }

    @Test
    void itIsListedExplainedAndExportedWithoutAChange() throws IOException {
        List<String> before = filesOf(cluster);

        assertThat(rdmasim("runs", cluster).expect(0).out())
                .containsPattern("cluster/" + ID + " +finished +1 +2cfadb7a9760d002");
        assertThat(rdmasim("explain", cluster.resolve("inf")).expect(0).out()).startsWith("12 failures, 2 root causes");
        rdmasim("export", cluster.resolve(ID), dir.resolve("run.rdmasim")).expect(0);
        assertHoldsTheEvents(cluster);
        assertHoldsTheEvents(dir.resolve("run.rdmasim"));
        assertThat(rdmasim("replay", cluster).expect(3).err()).contains("model version 5");
        assertThat(rdmasim("events", cluster, "--pcap", cluster.resolve("kafka/new/all.pcap"))
                        .expect(2)
                        .err())
                .contains("among the topics");

        assertThat(filesOf(cluster)).isEqualTo(before);
    }

    @Test
    void ofSeveralRunsOneMustBeNamed() throws IOException {
        Files.createDirectory(cluster.resolve("kafka/rdmasim.run." + ID + "-copy.control-0"));
        Files.createDirectory(cluster.resolve("kafka/rdmasim.run.gone.control-0.5f2b-delete"));

        assertThat(rdmasim("explain", cluster).expect(2).err()).contains("holds 2 runs", ID + ", " + ID + "-copy");
        assertThat(rdmasim("explain", cluster.resolve("inf")).expect(2).err()).contains(ID + ", " + ID + "-copy");
        assertThat(rdmasim("explain", cluster.resolve("gone")).expect(2).err()).contains("holds no run 'gone'");
        assertThat(rdmasim("runs", cluster).expect(0).out()).containsPattern("-copy +unreadable");
        assertHoldsTheEvents(cluster.resolve(ID));
    }

    /** A killed broker leaves the start of a batch. After a power failure, zeros can stand in its place. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTornLastWriteIsIgnoredAndLeftAsItIs(boolean zeros) throws IOException {
        Files.write(
                segment,
                zeros ? new byte[100] : Arrays.copyOf(Files.readAllBytes(segment), 70),
                StandardOpenOption.APPEND);
        long size = Files.size(segment);

        assertHoldsTheEvents(cluster);
        assertThat(segment).hasSize(size);
    }

    @Test
    void aPartitionOfSeveralSegmentsIsReadWholeAndALostOneIsNamed() throws IOException {
        byte[] whole = Files.readAllBytes(segment);
        // A batch begins with its offset, and with the number of its further bytes.
        int second = Long.BYTES + Integer.BYTES + ByteBuffer.wrap(whole).getInt(Long.BYTES);
        Files.write(segment, Arrays.copyOf(whole, second));
        Files.write(
                segment.resolveSibling("00000000000000000001.log"), Arrays.copyOfRange(whole, second, whole.length));
        assertHoldsTheEvents(cluster);

        Files.delete(segment);
        assertThat(rdmasim("events", cluster).expect(2).err())
                .contains("events-2: has been truncated", "from offset 0");
    }

    @Test
    void storedRecordsThatAreDamagedOrCutOffAreNamed() throws IOException {
        byte[] whole = Files.readAllBytes(segment);
        Files.write(segment, Arrays.copyOf(whole, whole.length - 1));
        assertThat(rdmasim("explain", cluster).expect(2).err()).contains("events-2: has been truncated");

        whole[whole.length - 1] ^= 1;
        Files.write(segment, whole);
        assertThat(rdmasim("explain", cluster).expect(2).err())
                .containsPattern("events-2: the record at offset \\d+ is damaged");
    }

    @Test
    void aRunsFolderIsFoundByTheStartOfAGeneratedIdOnly() throws IOException {
        Files.createSymbolicLink(dir.resolve(ID), STORED.resolve("infiniband"));
        Files.createSymbolicLink(dir.resolve("storm2"), STORED.resolve("roce"));

        assertHoldsTheEvents(dir.resolve("infiniband-2026"));
        assertThat(rdmasim("events", dir.resolve("storm")).expect(2).err()).contains("no such file or folder");
    }

    private static void assertHoldsTheEvents(Path run) {
        assertThat(rdmasim("events", run).expect(0).out())
                .isNotEmpty()
                .isEqualTo(rdmasim("events", STORED.resolve("infiniband")).out());
    }

    private static List<String> filesOf(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.sorted()
                    .map(file -> file + " " + file.toFile().length() + " "
                            + file.toFile().lastModified())
                    .toList();
        }
    }
}
