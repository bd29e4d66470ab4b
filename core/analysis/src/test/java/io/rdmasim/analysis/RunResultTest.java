package io.rdmasim.analysis;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.Scenario;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Metrics and verdicts, from totals that no run has made. The run lasts 100 s. */
class RunResultTest {
    private final Scenario scenario = new Rig(star(3), duration(100 * SECOND)).scenario();
    private final Tally tally = new Tally();

    @Test
    void aConnectionIsUpOnlyIfItsPeerHoldsTheOtherEndAndNeitherHasStalled() {
        tally.ends()
                .addAll(List.of(
                        active(1, 0x22), passive(1, 0), active(2, 0x22), passive(2, 3 * SECOND), active(3, 0x22)));

        assertThat(result().metrics())
                .containsEntry("connections.up", 1L)
                .containsEntry("connections.stalled", 1L)
                .containsEntry("connections.half_open", 1L)
                .containsEntry("connections.unrecovered", 2L)
                .containsEntry("recovery.p50_s", 3.0)
                .containsEntry("recovery.max_s", 9.0);
    }

    @Test
    void aFailoverEndsWithTheFirstSweepThatBeganAfterTheLossOrElseWithTheRun() {
        tally.evidence().add(new EvidenceEvent.MasterLost(10 * SECOND, 0));
        tally.evidence().add(new EvidenceEvent.Configured(11 * SECOND, 1, 9 * SECOND));
        assertThat(result().measure("sm.failover_s")).isEqualTo(90);

        tally.evidence().add(new EvidenceEvent.Configured(15 * SECOND, 1, 12 * SECOND));
        assertThat(result().measure("sm.failover_s")).isEqualTo(5);
    }

    @Test
    void aBrokenInvariantFailsTheRunUnlessItIsExpected() {
        tally.ends().addAll(List.of(active(1, 0x99), passive(1, 0)));
        Expectation expected =
                new Expectation("invariants.qps_mismatched", Expectation.Comparison.EQUAL, BigDecimal.ONE);

        assertThat(result().verdicts())
                .containsExactly(new Expectation.Verdict("invariants.qps_mismatched", "== 0", 1L, false));
        assertThat(result(expected).passed()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "AT_MOST, false, true, true",
        "AT_LEAST, true, true, false",
        "EQUAL, false, true, false",
        "NOT_EQUAL, true, false, true",
        "BELOW, false, false, true",
        "ABOVE, true, false, false"
    })
    void aMetricOfFiveIsComparedWithFourFiveAndSix(
            Expectation.Comparison comparison, boolean four, boolean five, boolean six) {
        tally.add("cm.req", 5);

        assertThat(Stream.of(4, 5, 6)
                        .map(bound -> result(new Expectation("cm.req", comparison, BigDecimal.valueOf(bound)))
                                .passed()))
                .containsExactly(four, five, six);
    }

    /** It last heard from its peer 9 s ago. */
    private ConnectionEnd active(int id, int peerQpn) {
        return new ConnectionEnd(guid("h1"), id, guid("h2"), id, true, true, 0x11, peerQpn, 9 * SECOND, 0);
    }

    private ConnectionEnd passive(int id, long stalledFor) {
        return new ConnectionEnd(guid("h2"), id, guid("h1"), id, false, false, 0x22, 0x11, 0, stalledFor);
    }

    private long guid(String host) {
        return scenario.topology().node(host).guid();
    }

    private RunResult result(Expectation... expectations) {
        return RunResult.of(scenario, List.of(expectations), tally);
    }
}
