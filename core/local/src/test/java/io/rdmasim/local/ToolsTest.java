package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in namesakes of rdma-core's and perftest's tools. */
class ToolsTest {
    private static Rig run(String fabric, String app, String more) {
        Rig rig = new Rig("duration: 20s\nfabric: {topology: 'fat-tree:4', %s}\napps: [{hosts: h1, to: h9, %s}]\n%s"
                .formatted(fabric, app, more));
        rig.finish();
        return rig;
    }

    static Stream<Arguments> fabrics() {
        return Stream.of(
                        "link_layer: infiniband",
                        "link_layer: infiniband, start: cold",
                        "link_layer: roce",
                        "link_layer: roce, ip: ipv6")
                .flatMap(fabric -> Stream.of("hca", "rxe").map(device -> Arguments.of(fabric, device)));
    }

    @ParameterizedTest
    @MethodSource("fabrics")
    void everyToolRunsOnEveryFabric(String fabric, String device) {
        String machines = "machines: [{device: " + device + "}]";
        for (String connect : List.of("cm", "manual")) {
            for (String tool : List.of("write-bw", "send-bw", "read-bw")) {
                Rig rig = run(
                        fabric,
                        "name: bw, app: %s, connect: %s, bytes: 300001, size: 1000".formatted(tool, connect),
                        machines);
                assertThat(rig.resultSoFar().metrics())
                        .as(tool)
                        .containsEntry("apps.bw.verified_bytes", 300_001L)
                        .containsEntry("apps.bw.errors", 0L);
                assertThat(rig.output("h1")).anyMatch(line -> line.matches(" 1000 +301 +[\\d.]+ +[\\d.]+\\s+[\\d.]+"));
            }
        }
        for (String tool : List.of("rc-pingpong", "ud-pingpong")) {
            Rig rig = run(fabric, "app: " + tool + ", size: 1000, iters: 600", machines);
            assertThat(List.of(rig.output("h1"), rig.output("h9")))
                    .allSatisfy(lines ->
                            assertThat(lines).hasSize(4).anyMatch(line -> line.startsWith("1200000 bytes in")));
            assertThat(rig.count("apps." + tool + ".ops")).isEqualTo(600);
        }
        assertThat(run(fabric, "app: rping, count: 70, size: 5000", machines)
                        .resultSoFar()
                        .metrics())
                .containsEntry("apps.rping.verified_bytes", 350_000L)
                .containsEntry("connections.half_open", 0L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"send-bw", "read-bw"})
    void thePrintedBandwidthIsTheLinks(String tool) {
        List<String> lines =
                run("rate: 100Gbps", "app: " + tool + ", iters: 600", "").output("h1");
        double payloadMebibytes = 12.5e9 * 4096 / (4096 + 26) / (1 << 20);
        assertThat(Double.parseDouble(lines.get(lines.size() - 2).strip().split("\\s+", -1)[3]))
                .isBetween(0.98 * payloadMebibytes, payloadMebibytes);
    }

    /** Published runs of perftest give 5 to 7.5 million in a second on one queue pair. */
    @ParameterizedTest
    @CsvSource({"write-bw, 128", "send-bw, 128", "write-bw, 8192"})
    void postingLimitsTheRateOfSmallMessages(String tool, int depth) {
        Rig rig =
                run("rate: 4xEDR", "name: bw, app: %s, size: 2, iters: 5000, tx_depth: %d".formatted(tool, depth), "");

        assertThat(rig.resultSoFar().measure("apps.bw.ops_per_s")).isBetween(5e6, 7.5e6);
    }

    /** Published runs of ibv_rc_pingpong give 7 to 13 us at 4 KiB. */
    @Test
    void aPingPongSpinsAndIsFasterWithSmallerMessages() {
        double[] micros = IntStream.of(1, 1024, 4096)
                .mapToDouble(size -> 1e6
                        / run("rate: 4xEDR", "app: rc-pingpong, iters: 300, size: " + size, "")
                                .resultSoFar()
                                .measure("apps.rc-pingpong.ops_per_s"))
                .toArray();

        assertThat(micros).isSorted();
        assertThat(micros[0]).isGreaterThan(7);
        assertThat(micros[2]).isLessThan(13);
    }

    @Test
    void aFailureIsPrintedAsTheToolPrintsIt() {
        assertThat(run("", "app: rc-pingpong, qp: {pkey_index: 1}", "").output("h1"))
                .endsWith("Failed status transport retry counter exceeded (12) for wr_id 2", "parse WC failed 2");
        assertThat(run("link_layer: roce", "app: rc-pingpong, qp: {gid_index: 3}", "machines: [{device: rxe}]")
                        .output("h1"))
                .containsExactly("EINVAL: can't read sgid of index 3");
        assertThat(run("", "app: read-bw, qp: {timeout: 10}", "faults: [{do: drop, hosts: h9, packets: rc.*}]")
                        .output("h1"))
                .anyMatch(line -> line.startsWith(" Failed status 12"));
    }

    @Test
    void aLostDatagramLeavesUdPingpongWaiting() {
        assertThat(run("", "app: ud-pingpong", "faults: [{do: drop, hosts: h9, packets: ud.send, count: 1}]")
                        .output("h1"))
                .hasSize(2);
    }
}
