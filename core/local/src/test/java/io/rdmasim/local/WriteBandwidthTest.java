package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteBandwidthTest {
    private static RunResult run(String fabric, String app, String faults) {
        return Rig.result("duration: 5s\nfabric: {topology: 'star:5', %s}\napps: [{app: write-bw, %s}]\nfaults: [%s]"
                .formatted(fabric, app, faults));
    }

    @ParameterizedTest
    @CsvSource({"100Gbps, 4096, 100e9", "4xQDR, 1024, 32e9"})
    void oneFlowGetsTheLinksPayloadRate(String rate, int mtu, double bitsPerSecond) {
        RunResult result = run("rate: " + rate + ", mtu: " + mtu, "hosts: h1, to: h2, bytes: 40MB", "");
        double payloadRate = bitsPerSecond / 8 * mtu / (mtu + 26);
        assertThat(result.measure("apps.write-bw.bytes_per_s")).isBetween(0.98 * payloadRate, payloadRate);
        assertThat(result.count("apps.write-bw.verified_bytes")).isEqualTo(40_000_000);
    }

    @Test
    void flowsIntoOnePortShareIt() {
        RunResult result = run("rate: 100Gbps", "hosts: 'h[1-4]', to: h0, bytes: 10MB", "");
        assertThat(result.measure("apps.write-bw.bytes_per_s") * 8).isBetween(95e9, 100e9);
        assertThat(result.metrics())
                .containsEntry("apps.write-bw.verified_bytes", 40_000_000L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void aPermutationArrivesIntactFromAColdStartAndThroughLoss() {
        RunResult result = run(
                "start: cold",
                "hosts: all, pattern: permutation, bytes: 2MB, qp: {timeout: 10}",
                "{do: loss, hosts: all, rate: 0.002}");
        assertThat(result.metrics())
                .containsEntry("apps.write-bw.verified_bytes", 10_000_000L)
                .containsEntry("bytes.delivered", 10_000_000L);
        assertThat(result.count("rc.sequence_naks")).isPositive();
    }

    @Test
    void aBrokenTransferIsAnErrorAndIsNotTakenUpAgain() {
        RunResult result = run(
                "rate: 10Gbps",
                "hosts: h1, to: h2, bytes: 20MB, qp: {timeout: 12}",
                "{at: 5ms, do: port-down, hosts: h2, for: 1s}");
        assertThat(result.metrics())
                .containsEntry("wc.RETRY_EXC_ERR", 1L)
                .containsEntry("apps.write-bw.errors", 1L)
                .containsEntry("apps.write-bw.verified_bytes", 0L)
                .containsEntry("connections.established", 1L);
    }
}
