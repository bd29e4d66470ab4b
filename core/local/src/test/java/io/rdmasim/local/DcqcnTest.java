package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.scenario.Scenario;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ECN and DCQCN: the experiments of Zhu et al., incasts, and the parameters. */
class DcqcnTest {
    private static final String PAIR = """
            duration: 1s
            fabric: {topology: 'star:3', link_layer: roce, ecn: true}
            apps: [{app: write-bw, hosts: 'h[1-2]', to: h0, bytes: 5MB}]
            """;

    @Test
    void pfcFavoursTheSenderThatHasAPortToItselfAndDcqcnDoesNot() {
        RunResult pfc = passed("dcqcn/unfairness");
        RunResult dcqcn = passed("dcqcn/unfairness-fixed");
        for (String other : List.of("H1", "H2", "H3")) {
            assertThat(gbps(pfc, "H4") / gbps(pfc, other)).isGreaterThan(1.9);
            assertThat(gbps(dcqcn, "H4") / gbps(dcqcn, other)).isBetween(0.9, 1.1);
        }
    }

    @Test
    void pfcSlowsTheVictimMoreWithEachSenderAndDcqcnDoesNot() {
        String more = "apps.incast.hosts=H11,H12,H13,H14,H31,H32";
        assertThat(gbps(passed("dcqcn/victim-flow"), "victim")).isBetween(9.0, 11.0);
        assertThat(gbps(passed("dcqcn/victim-flow", more), "victim")).isLessThan(7);
        assertThat(gbps(passed("dcqcn/victim-flow-fixed"), "victim")).isGreaterThan(20);
        assertThat(gbps(passed("dcqcn/victim-flow-fixed", more), "victim")).isGreaterThan(20);
    }

    @ParameterizedTest
    @CsvSource({"write-bw, 100, 25, 1", "write-bw, 25, 15, 2", "read-bw, 40, 15, 3"})
    void sixteenToOneFillsTheLinkFairlyWithFewPauses(String app, int rate, int megabytes, int seed) {
        String scenario =
                "seed: %s\nduration: 1s\nfabric: {topology: 'star:17', link_layer: roce, rate: %sGbps}\napps:\n"
                                .formatted(seed, rate)
                        + IntStream.rangeClosed(1, 16)
                                .mapToObj(host -> "- {app: %s, name: f%s, port: %<s, %s, bytes: %sMB}\n"
                                        .formatted(
                                                app,
                                                host,
                                                (app.equals("read-bw") ? "hosts: h0, to: h" : "to: h0, hosts: h")
                                                        + host,
                                                megabytes))
                                .collect(Collectors.joining());
        RunResult pfc = run(scenario);
        RunResult dcqcn = run(scenario, "fabric.ecn=true");

        double[] rates = IntStream.rangeClosed(1, 16)
                .mapToDouble(host -> gbps(dcqcn, "f" + host))
                .toArray();
        double sum = DoubleStream.of(rates).sum();
        assertThat(16 * DoubleStream.of(rates).min().orElseThrow())
                .as("Gb/s until the last flow ends")
                .isGreaterThan(0.85 * rate);
        assertThat(sum
                        * sum
                        / 16
                        / DoubleStream.of(rates).map(each -> each * each).sum())
                .as("Jain's index")
                .isGreaterThan(0.95);
        assertThat(count(dcqcn, "pfc.pauses")).isLessThan(count(pfc, "pfc.pauses") / 10);
        assertThat(count(dcqcn, "packets.dropped")).isZero();
    }

    @Test
    void aFlowRegainsTheLinkWhenItsRivalHasEnded() {
        RunResult result = run(
                PAIR,
                "apps=[{app: write-bw, name: long, hosts: h1, to: h0, bytes: 200MB}, {app: write-bw, hosts: h2, to: h0, port: 2}]");
        assertThat(count(result, "cnp.sent")).isPositive();
        assertThat(gbps(result, "long")).isGreaterThan(80);
    }

    @Test
    void aTimeWithoutAUnitIsInMicrosecondsAndLimitsTheCnps() {
        RunResult bare = run(PAIR, "machines=[{dcqcn: {min_time_between_cnps: 50}}]");
        assertThat(bare.digest())
                .isEqualTo(run(PAIR, "machines=[{dcqcn: {min_time_between_cnps: 50us}}]")
                        .digest())
                .isNotEqualTo(run(PAIR).digest());
        assertThat(count(bare, "cnp.sent")).isBetween(1L, count(bare, "ecn.marked") / 10);
    }

    @Test
    void trueStandsForTheDefaultThresholds() {
        assertThat(run(PAIR).digest())
                .isEqualTo(run(PAIR, "fabric.ecn={min: 100KB}").digest())
                .isEqualTo(run(PAIR, "fabric.ecn={probability: 1%}").digest());
    }

    @Test
    void aPriorityOutsideTheMaskIsNotMarked() {
        RunResult masked = run(PAIR, "machines=[{dcqcn: {roce_cc_prio_mask: 0x08}}]");
        assertThat(count(masked, "ecn.marked")).isZero();
        assertThat(count(masked, "pfc.pauses")).isPositive();
    }

    @Test
    void aDatagramsSenderIsSlowedToo() {
        FileRig rig = FileRig.on("topology: 'star:3', link_layer: roce, rate: 10Gbps, ecn: {min: 0, max: 8KB}", "");
        Peer receiver = new Peer(rig, "h0", QpType.UD);
        receiver.connect(receiver, step -> {});
        for (String host : List.of("h1", "h2")) {
            Peer sender = new Peer(rig, host, QpType.UD);
            sender.connect(receiver, step -> {});
            AddressHandle address = sender.pd.createAh(sender.pathTo(receiver));
            IntStream.range(0, 16)
                    .forEach(id -> sender.post(SendRequest.datagram(
                            id, address, receiver.qp.number(), Peer.QKEY, sender.memory.sge(0, 4096))));
        }
        rig.finish();
        assertThat(rig.events("h2", FlowEvent.RateLimited.class))
                .singleElement()
                .satisfies(limited -> assertThat(limited.cnps()).isPositive());
    }

    @Test
    void aSlowFlowIsTracedToThePortThatMarkedIt() {
        assertThat(Shipped.report(
                        Shipped.explain(PAIR, "fabric.topology=star:7", "apps.0.hosts=h[1-6]", "apps.0.bytes=6MB")))
                .contains("1 root cause", "port leaf0:1 was congested", "to congestion control", "from 6 hosts");
    }

    @Test
    void threadsGiveTheSameResult() {
        Scenario scenario =
                Shipped.load("dcqcn/victim-flow-fixed", "duration=4ms").scenario();
        assertThat(IntStream.of(1, 3)
                        .mapToObj(threads ->
                                LocalRun.run(scenario, Detail.notableOnly(), threads, RunListener.of(event -> {})))
                        .map(outcome -> RunResult.of(scenario, List.of(), outcome.tally())
                                .digest())
                        .distinct())
                .hasSize(1);
    }

    private static RunResult passed(String name, String... overrides) {
        RunResult result = Shipped.result(name, overrides);
        assertThat(result.verdicts()).isNotEmpty().allMatch(Expectation.Verdict::passed);
        return result;
    }

    private static RunResult run(String scenario, String... overrides) {
        return Shipped.run(Shipped.parse(scenario, overrides), event -> {});
    }

    private static long count(RunResult result, String metric) {
        return result.metrics().get(metric).longValue();
    }

    private static double gbps(RunResult result, String app) {
        return result.metrics().get("apps." + app + ".bytes_per_s").doubleValue() * 8e-9;
    }
}
