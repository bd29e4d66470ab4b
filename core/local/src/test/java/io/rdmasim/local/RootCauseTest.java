package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.event.PacketEvent;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;

/** Random faults in a healthy run. The test knows them, and the explainer sees only the events. */
class RootCauseTest {
    private static final String SCENARIO = """
            seed: %s
            duration: 25s
            fabric: {topology: 'fat-tree:4', link_layer: %s, timing: %s, link_training: 200ms}
            machines: [{device: %s}]
            apps:
              - {app: server, hosts: 'h[4-5],h[12-13]', transport: %s}
              - {app: client, name: left, hosts: 'h[6-7]', to: 'h[4-5]', %s}
              - {app: client, name: right, hosts: 'h[14-15]', to: 'h[12-13]', %<s}
            faults: [%s]
            """;

    @Property(tries = 300, seed = "1")
    void oneFaultIsTheRootOfEveryFailure(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String yaml = scenario(random, fault(random, 0));
        Explanation explanation = explain(yaml);
        Statistics.label("failures")
                .collect(explanation.failures() > 0)
                .coverage(covered -> covered.check(true).percentage(share -> share > 60));
        assertThat(explanation.groups())
                .as(() -> yaml + report(explanation))
                .allMatch(group -> group.root().fault() == 0);
    }

    /** The two halves share the core and the subnet manager, and nothing else. */
    @Property(tries = 200, seed = "2")
    void withTwoFaultsEachFailureGoesToItsOwn(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String yaml = scenario(random, fault(random, 0) + ", " + fault(random, 1));
        Explanation explanation = explain(yaml);
        Statistics.label("both")
                .collect(explanation.groups().size() == 2)
                .coverage(covered -> covered.check(true).percentage(share -> share > 35));
        assertThat(explanation.groups())
                .as(() -> yaml + report(explanation))
                .allSatisfy(group -> assertThat(group.failures())
                        .allMatch(failure -> group.root().fault()
                                == Integer.parseInt(failure.node().substring(1)) / 8));
    }

    @Test
    void twoFaultsOnOneConnectionAreToldApartByTime() {
        Explanation explanation = explain(scenario(
                new SplittableRandom(1),
                "{at: 1s, do: port-down, hosts: h4, for: 2s}, {at: 15s, do: restart, hosts: h4, for: 2s}"));
        assertThat(explanation.groups())
                .hasSize(2)
                .allSatisfy(group -> assertThat(group.failures())
                        .allMatch(failure -> group.root().fault() == (failure.time() < 15 * Time.SECOND ? 0 : 1)));
    }

    @Test
    void aHealthyRunHasNoFailure() {
        assertThat(report(explain(scenario(new SplittableRandom(1), "")))).isEqualTo("no failures");
    }

    @Test
    void withoutItsEvidenceAFailureIsUnknownAndNoFaultIsGuessed() {
        ScenarioFile file = ScenarioFile.of(
                new ScenarioText(scenario(new SplittableRandom(1), "{at: 1s, do: loss, rate: 1, hosts: h4}"), null));
        Explainer explainer = new Explainer(file.scenario().topology());
        Shipped.run(file, event -> {
            if (!(event instanceof PacketEvent.Dropped)) {
                explainer.accept(event);
            }
        });
        assertThat(explainer.explain(node -> true).groups())
                .extracting(group -> group.root().kind())
                .contains("unknown")
                .doesNotContain("fault");
    }

    @Test
    void aFlapIsToldWithItsPacketItsPlaceAndItsTimes() {
        assertThat(report(explain("""
                duration: 9s
                fabric: {topology: 'star:3'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, heartbeat: 300ms, qp: {timeout: 14, retry_cnt: 6}}]
                faults: [{at: 5s, do: port-down, hosts: h1, for: 1s}]
                """)))
                .contains(
                        "status 12, RETRY_EXC_ERR",
                        "was sent 7 times in 470 ms",
                        "dropped at leaf0 port 3 (no_route)",
                        "leaf0:2 to h1:1",
                        "down from 5.000 s by fault 0 (port-down)",
                        "active again 2 s later");
    }

    static Explanation explain(String yaml) {
        return Shipped.explain(ScenarioFile.of(new ScenarioText(yaml, null)));
    }

    static String report(Explanation explanation) {
        return String.join("\n", ExplanationReport.lines(explanation, true));
    }

    static String scenario(SplittableRandom random, String faults) {
        String transport = oneOf(random, "rc", "rc", "sdp", "rsocket");
        String client =
                "transport: %s, start: 100ms, connections: 2, heartbeat: 300ms, echo_timeout: %s, connect_timeout: %s, qp: {timeout: 14, retry_cnt: %s}, reconnect: {delay: 300ms, jitter: 0.5}"
                        .formatted(
                                transport,
                                oneOf(random, "700ms", "5s"),
                                oneOf(random, "0s", "800ms"),
                                oneOf(random, "0", "3", "6"));
        return SCENARIO.formatted(
                random.nextInt(1000),
                oneOf(random, "infiniband", "roce"),
                oneOf(random, "wire", "coarse"),
                oneOf(random, "hca", "rxe"),
                transport,
                client,
                faults);
    }

    /** Half 0 is pod 1 of the fat tree, and half 1 is pod 3. */
    static String fault(SplittableRandom random, int half) {
        String host = "hosts: h" + (4 + 8 * half + random.nextInt(4));
        String leaf = "leaf" + (2 + 4 * half + random.nextInt(2));
        String cables =
                oneOf(random, host, host, "switches: " + leaf, "links: '" + leaf + ":" + (1 + random.nextInt(4)) + "'");
        String what = oneOf(
                random,
                "port-down, " + cables,
                "port-down, " + cables,
                "restart, " + host,
                "crash, " + host,
                "pause, " + host,
                "device-remove, " + host,
                "switch-down, switches: " + leaf,
                "split, switches: " + leaf,
                "loss, rate: 0.7, " + cables,
                "corrupt, rate: 0.7, " + cables,
                "latency, add: 600ms, " + cables,
                "drop, packets: " + oneOf(random, "all", "rc.ack", "rc.send") + ", " + host);
        return "{at: %sms, for: %sms, do: %s}".formatted(500 + random.nextInt(3000), 500 + random.nextInt(6000), what);
    }

    private static String oneOf(SplittableRandom random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
