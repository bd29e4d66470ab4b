package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.host.verbs.VerbsContext;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The app {@code collective} on a fabric without faults. */
class CollectiveTest {
    /** What a link of the default rate carries in a second. */
    private static final double LINK = 12.5e9;

    static String job(String fabric, String keys) {
        return "duration: 2min\nfabric: {topology: %s}\napps: [{app: collective, name: job, %s%s}]\n"
                .formatted(fabric, keys.contains("hosts:") ? "" : "hosts: all, ", keys);
    }

    /**
     * A ring's bound is the number of rings times the link rate. In an all-to-all each of N ranks, L to a machine, sends N - L
     * blocks through its own link and is credited with N - 1. Rings that cross rails share the links to the spine. The last column is the bound, in links of the default rate.
     */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'rails:machines=3,rails=4'                   | op: all-reduce, size: 12MiB                     | 4
            'rails:machines=3,rails=4', link_layer: roce | op: all-reduce, size: 12MiB                     | 4
            'rails:machines=2,rails=2,spines=0'          | op: all-reduce, size: 20MiB                     | 2
            'rails:machines=2,rails=8', rate: 4xNDR      | op: all-reduce, size: 32MiB                     | 32
            'rails:machines=2,rails=2,spines=1'          | op: all-reduce, size: 6MiB, cross_nic: true     | 1
            'rails:machines=3,rails=4'                   | op: all-gather, size: 24MiB                     | 4
            'rails:machines=3,rails=4'                   | size: 6MiB, adapter: mlx5_2                     | 1
            'rails:machines=3,rails=4,spines=0'          | size: 8MB, hosts: 'h0,h1/mlx5_[2-3],h2/mlx5_[1-3]' | 2
            'star:5'                                     | op: all-reduce, size: 5000003                   | 1
            'star:4', link_layer: roce                   | op: all-to-all, size: 16MiB                     | 1
            'rails:machines=2,rails=2,spines=0'          | op: all-to-all, size: 16MiB, pxn: true          | 1.5
            """)
    void aLargeOperationNearlyReachesWhatTheLinksAllow(String fabric, String keys, double links) {
        RunResult result = run(job(fabric, keys + ", steps: 1"));

        assertThat(result.count("apps.job.steps")).isEqualTo(1);
        assertThat(result.count("apps.job.corrupt")).isZero();
        assertThat(result.metrics().get("apps.job.busbw_bytes_per_s").doubleValue())
                .isBetween(0.9 * links * LINK, links * LINK);
    }

    /** The bytes follow from the algorithm: a ring's link carries 2(N-1)/N or (N-1)/N of the size, and an all-to-all's blocks cross once. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'rails:machines=3,rails=2' | op: all-reduce, size: 4800                             | 24000
            'rails:machines=3,rails=2' | op: all-gather, size: 4895                             | 12000
            'rails:machines=3,rails=2' | op: all-to-all, size: 4895                             | 19200
            'rails:machines=2,rails=3' | op: all-to-all, size: 800, hosts: 'h0,h1/mlx5_[0-1]'   | 1920
            'star:3'                   | op: all-reduce, size: 7                                | 16
            'star:3'                   | op: all-gather, size: 8                                | 0
            'rails:machines=1,rails=4' | op: all-reduce, size: 1MiB                             | 0
            """)
    void onlyWhatPassesBetweenMachinesCrossesTheFabric(String fabric, String keys, long bytesEachStep) {
        RunResult result = run(job(fabric, keys + ", steps: 3"));

        assertThat(result.count("apps.job.steps")).isEqualTo(3);
        assertThat(result.count("apps.job.verified_bytes")).isEqualTo(3 * bytesEachStep);
        assertThat(result.count("apps.job.bytes")).isEqualTo(3 * bytesEachStep);
        assertThat(result.count("bytes.delivered")).isEqualTo(3 * bytesEachStep);
        assertThat(result.count("apps.job.unfinished")).isZero();
    }

    @Test
    void computeDelaysTheNextStepAndIsNoPartOfItsTime() {
        FileRig rig = new FileRig(job("'star:2'", "size: 4KiB, steps: 3, compute: 10s"));
        rig.finish();

        assertThat(rig.events("h1", EvidenceEvent.StepDone.class))
                .extracting(done -> done.time() / SECOND)
                .containsExactly(0L, 10L, 20L);
        assertThat(rig.analysed().metrics().get("apps.job.step.max_s").doubleValue())
                .isBetween(1e-6, 1e-4);
        assertThat(rig.failures()).isEmpty();
    }

    @Test
    void rankZeroPrintsTheTableOfNcclTests() {
        FileRig rig = new FileRig(job("'star:4'", "op: all-gather, size: 1MiB, steps: 2"));
        rig.finish();

        List<String> output = rig.output("h0");
        String[] row = output.get(output.size() - 3).trim().split(" +");
        assertThat(output).contains("#  Rank  3 on h3", "# Out of bounds values : 0 OK");
        assertThat(row).startsWith("1048576", "65536", "float", "none", "-1");
        assertThat(Double.parseDouble(row[6])).isCloseTo(1048576 / Double.parseDouble(row[5]) / 1000, within(0.01));
        assertThat(Double.parseDouble(row[7]))
                .isCloseTo(0.75 * Double.parseDouble(row[6]), within(0.02))
                .isCloseTo(
                        rig.analysed()
                                        .metrics()
                                        .get("apps.job.busbw_bytes_per_s")
                                        .doubleValue()
                                / 1e9,
                        within(0.01));
        assertThat(rig.output("h1")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"all-reduce, 4", "all-gather, 2", "all-to-all, 1"})
    void oneWrongByteIsFoundAndSpoilsWhatIsMadeOfIt(String op, long wrongSlices) {
        FileRig rig = new FileRig(job("'star:3'", "op: " + op + ", size: 768, steps: 2, compute: 1s")
                + "faults: [{at: 500ms, do: pause, hosts: h1, for: 1s}]");
        // The first slice of the second step lies in the memory of h1, whose process is frozen.
        rig.runUntil(1200 * MILLISECOND);
        Packet write = rig.rcSentBy("h0").stream()
                .filter(sent -> sent.time() > SECOND && sent.packet().dmaLength > 0)
                .findFirst()
                .orElseThrow()
                .packet();
        byte[] wrongByte = {(byte) (write.payload.toArray()[100] ^ 1)};
        VerbsContext device =
                (VerbsContext) requireNonNull(rig.host("h1").process(0)).device();
        requireNonNull(device.region(write.rkey)).store(write.remoteAddress + 100, Payload.wrap(wrongByte));
        rig.finish();

        assertThat(rig.count("apps.job.corrupt")).isEqualTo(wrongSlices);
        assertThat(rig.output("h0")).contains("# Out of bounds values : " + wrongSlices + " FAILED");
    }

    @Test
    void aJobWaitsForTheSubnetManager() {
        assertThat(run(job("'star:3', start: cold", "size: 4KiB, steps: 2")).count("apps.job.steps"))
                .isEqualTo(2);
    }

    @Test
    void twoJobsShareTheirMachines() {
        RunResult result = run("""
                fabric: {topology: 'star:3'}
                apps:
                  - {app: collective, name: a, hosts: all, size: 4KiB, steps: 2}
                  - {app: collective, name: b, hosts: all, size: 4KiB, steps: 3, op: all-to-all}
                """);

        assertThat(List.of(result.count("apps.a.steps"), result.count("apps.b.steps")))
                .containsExactly(2L, 3L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'star:2'                     | op: broadcast           | all-reduce
            'star:2'                     | qp: {server_mtu: 1024}  | a collective has no server
            'rails:machines=129,rails=8' | op: all-to-all          | the limit for an all-to-all is 1024
            """)
    void badKeysAreRefused(String fabric, String keys, String message) {
        assertThatThrownBy(() -> Shipped.parse(job(fabric, keys))).hasMessageContaining(message);
    }

    static RunResult run(String yaml) {
        return Shipped.run(Shipped.parse(yaml), event -> {});
    }
}
