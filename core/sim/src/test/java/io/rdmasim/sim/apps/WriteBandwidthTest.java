package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.Pairs;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteBandwidthTest {

    private static Result run(Part fabric, AppPart flow, Part... faults) {
        return Rig.result(star(5), duration(5 * SECOND), fabric, flow, all(faults));
    }

    @ParameterizedTest
    @CsvSource({"100Gbps, 4096, 100e9", "4xQDR, 1024, 32e9"})
    void oneFlowGetsTheLinksPayloadRate(String rate, int mtu, double bitsPerSecond) {
        Result result = run(
                all(set(FabricSettings::rate, Units.rate(rate)), set(FabricSettings::mtu, mtu)),
                app(WriteBwSpec.class).on("h1").to("h2").with(Perftest::bytes, 40_000_000));
        double payloadRate = bitsPerSecond / 8 * mtu / (mtu + 26);
        assertThat(result.measure("apps.write-bw.bytes_per_s")).isBetween(0.98 * payloadRate, payloadRate);
        assertThat(result.count("apps.write-bw.verified_bytes")).isEqualTo(40_000_000);
    }

    @Test
    void flowsIntoOnePortShareIt() {
        Result result = run(
                set(FabricSettings::rate, Units.rate("100Gbps")),
                app(WriteBwSpec.class).on(hosts(1, 4)).to("h0").with(Perftest::bytes, 10_000_000));
        assertThat(result.measure("apps.write-bw.bytes_per_s") * 8).isBetween(95e9, 100e9);
        assertThat(result.metrics())
                .containsEntry("apps.write-bw.verified_bytes", 40_000_000L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void aPermutationArrivesIntactFromAColdStartAndThroughLoss() {
        Result result = run(
                COLD,
                app(WriteBwSpec.class)
                        .on(hosts(0, 4))
                        .with(Pairs::pattern, Pairs.Shuffle.PERMUTATION)
                        .with(Perftest::bytes, 2_000_000)
                        .with(AckTimeout::timeout, 10),
                loss(0.002).on(hosts(0, 4)));
        assertThat(result.metrics())
                .containsEntry("apps.write-bw.verified_bytes", 10_000_000L)
                .containsEntry("bytes.delivered", 10_000_000L);
        assertThat(result.count("rc.sequence_naks")).isPositive();
    }

    @Test
    void aBrokenTransferIsAnErrorAndIsNotTakenUpAgain() {
        Result result = run(
                set(FabricSettings::rate, Units.rate("10Gbps")),
                app(WriteBwSpec.class)
                        .on("h1")
                        .to("h2")
                        .with(Perftest::bytes, 20_000_000)
                        .with(AckTimeout::timeout, 12),
                portDown().on("h2").at(5 * MILLISECOND).lasting(SECOND));
        assertThat(result.metrics())
                .containsEntry("wc.RETRY_EXC_ERR", 1L)
                .containsEntry("apps.write-bw.errors", 1L)
                .containsEntry("apps.write-bw.verified_bytes", 0L)
                .containsEntry("connections.established", 1L);
    }
}
