package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Work that hangs or is slow is traced to its root, and each remedy that names a setting works. */
class HangsAndSlownessTest {

    private static final String RING_TRAFFIC = """
            machines: [{device: hca}]
            apps:
              - {app: write-bw, hosts: "h[0-4]", to: "h[2-4],h[0-1]", bytes: 5MB, start: 1ms, connect: manual}
            """;

    private static final String RING = "leaf0:2 -> leaf1:2 -> leaf2:2 -> leaf3:2 -> leaf4:2";

    private static final String CREDIT_LOOP = """
            duration: 1s
            fabric: {topology: "ring:5"}
            sm: {routing: minhop, hoq_life: 20}
            """ + RING_TRAFFIC;

    private static final String PAUSE_CYCLE = """
            duration: 200ms
            fabric: {topology: "ring:5", link_layer: roce}
            """ + RING_TRAFFIC;

    private static final String READER = """
            duration: 1s
            fabric: {topology: "star:2"}
            machines: [{device: hca}]
            apps: [{app: io.rdmasim.local.Reader, hosts: "h[0-1]", server: h0, depth: 1}]
            """;

    @Test
    void aCreditLoopIsNamedByItsPorts() {
        assertOnly(explain(CREDIT_LOOP), "credit-loop", Symptom.UNFINISHED, RING, "sm.routing to updn");
        assertHealthy(explain(CREDIT_LOOP, "sm.routing=updn"));
    }

    @Test
    void aLoopThatLifetimesBreakIsStillNamed() {
        Explanation explanation = explain(CREDIT_LOOP, "sm.hoq_life=12", "duration=150ms");

        assertThat(explanation.groups())
                .singleElement()
                .satisfies(group -> assertThat(group.root().title()).isEqualTo("a credit loop: " + RING));
    }

    @Test
    void aCycleOfPausesIsNamedByItsPorts() {
        assertOnly(explain(PAUSE_CYCLE), "pause-cycle", Symptom.UNFINISHED, RING, "flow_control to none");
        assertThat(explain(PAUSE_CYCLE, "fabric.flow_control=none", "duration=2s")
                        .groups())
                .allMatch(group -> group.count(Symptom.UNFINISHED) == 0);
    }

    @ParameterizedTest
    @CsvSource({"h0, that message was lost", "h1, the message that it would answer was lost"})
    void aDroppedDatagramEndsAnExchange(String loser, String words) {
        Explanation explanation = explain("""
                duration: 1s
                fabric: {topology: "star:2"}
                apps: [{app: ud-pingpong, hosts: h1, to: h0}]
                faults: [{at: 0s, do: drop, hosts: %s, packets: ud.send, count: 1}]
                """.formatted(loser));

        assertOnly(explanation, "fault", Symptom.UNFINISHED, words, "ud.send was dropped");
    }

    @Test
    void aConnectionWhosePeerCrashedIsHalfOpen() {
        Explanation explanation = explain("""
                duration: 500ms
                fabric: {topology: "star:3"}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]
                faults: [{at: 100ms, do: crash, hosts: h1, for: 100ms}]
                """);

        assertOnly(explanation, "fault", Symptom.HALF_OPEN, "its end on h1 was gone");
    }

    @Test
    void aWriterThatNobodyWakesIsUnfinished() {
        assertOnly(
                Shipped.explain(Shipped.load("incidents/sdp-hang")),
                "writer-not-woken",
                Symptom.UNFINISHED,
                "unsignalled",
                "sdp_lazy_wake_up off");
        assertHealthy(Shipped.explain(Shipped.load("incidents/sdp-hang-fixed")));
    }

    @Test
    void aRequestThatIsNeverSentAgainWaitsForEver() {
        Explanation explanation = explain("""
                duration: 1s
                fabric: {topology: "star:2"}
                apps: [{app: rc-pingpong, hosts: h1, to: h0, qp: {timeout: 0}}]
                faults: [{at: 0s, do: drop, hosts: h1, packets: rc.send, count: 4}]
                """);

        assertOnly(explanation, "fault", Symptom.UNFINISHED, "an answer from h0", "rc.send was dropped");
    }

    @Test
    void aFrozenPeerLeavesWorkWaiting() {
        Explanation explanation = explain("""
                duration: 1s
                fabric: {topology: "star:2"}
                apps: [{app: rc-pingpong, hosts: h1, to: h0, iters: 1000000}]
                faults: [{at: 20ms, do: pause, hosts: h0, for: 2s}]
                """);

        assertOnly(explanation, "fault", Symptom.UNFINISHED, "a message from h0");
    }

    @Test
    void aJobThatWasStillGoingNeedsALongerRun() {
        String scenario = """
                duration: 5ms
                fabric: {topology: "star:2"}
                apps: [{app: rc-pingpong, hosts: h1, to: h0}]
                """;

        assertOnly(explain(scenario), "run-ended", Symptom.UNFINISHED, "raise duration");
        assertHealthy(explain(scenario, "duration=1s"));
    }

    @Test
    void aFullBacklogMakesConnectsSlowOrLeavesThemWaiting() {
        String scenario = """
                duration: 20s
                fabric: {topology: "star:3", link_layer: roce}
                apps:
                  - {app: server, hosts: h1, backlog: 1, accept_time: 2ms}
                  - {app: client, hosts: h2, to: h1, connections: 8, reconnect: {attempts: 0}}
                """;

        assertOnly(explain(scenario), "backlog-full", Symptom.SLOW_CONNECT, "each drop cost about 6.15 s");
        assertOnly(explain(scenario, "duration=1s"), "backlog-full", Symptom.UNFINISHED, "waiting for the REP");
        assertHealthy(explain(scenario, "apps.server.backlog=8"));
    }

    @Test
    void aSlowConnectSaysWhichStageTookTheTime() {
        String scenario = """
        duration: 2s
        fabric: {topology: "star:3"}
        apps: [{app: server, hosts: h1, accept_time: 300ms}, {app: client, hosts: h2, to: h1}]
        """;

        assertOnly(explain(scenario), "slow-accept", Symptom.SLOW_CONNECT, "ms for the REP", "(inferred)");
        assertHealthy(explain(scenario, "apps.server.accept_time=1ms"));
    }

    @Test
    void aServerThatIsBusyAcceptingIsOneRoot() {
        assertOnly(explain("""
        duration: 3s
        fabric: {topology: "star:3"}
        apps: [{app: server, hosts: h1, accept_time: 100ms}, {app: client, hosts: h2, to: h1, connections: 8}]
        """), "slow-accept", Symptom.SLOW_CONNECT);
    }

    @Test
    void aConnectWaitsInTheAdministratorsQueue() {
        String scenario = """
        duration: 2s
        fabric: {topology: "star:3"}
        sm: {query_time: 5ms}
        apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, connections: 60}]
        """;

        assertOnly(explain(scenario), "sa-overloaded", Symptom.SLOW_CONNECT, "ms for a route", "queries waiting");
    }

    @Test
    void aDriversQueuePairThatMakesNoProgressIsUnfinished() {
        Explanation explanation = explain("""
        duration: 1500ms
        fabric: {topology: "star:3"}
        apps: [{app: nvmeof-target, hosts: h1}, {app: nvmeof-host, hosts: h2, to: h1}]
        faults: [{at: 1s, do: drop, hosts: h2, packets: rc.send}]
        """);

        assertOnly(
                explanation,
                "fault",
                Symptom.UNFINISHED,
                "'nvmeof-host' on h2",
                "an answer from h1",
                "rc.send was dropped");
    }

    @Test
    void anOverflowCostsAnAckTimeout() {
        String scenario = """
                duration: 1s
                fabric: {topology: "star:3", link_layer: roce, flow_control: none, rate: 25Gbps, mtu: 1024}
                machines: [{device: hca}]
                apps: [{app: write-bw, hosts: "h[1-2]", to: h0, connect: manual, bytes: 20MB}]
                """;

        assertOnly(explain(scenario), "congestion", Symptom.SLOW_TRANSFER, "67.1 ms in 1 ACK timeout", "buffer_full");
        assertHealthy(explain(scenario, "fabric.flow_control=pfc"));
    }

    @Test
    void rnrWaitsAreCounted() {
        Explanation explanation = explain("""
                duration: 2s
                fabric: {topology: "star:2"}
                apps: [{app: send-bw, hosts: h1, to: h0, size: 64, iters: 50, rx_depth: 1, qp: {min_rnr_timer: 18}}]
                """);

        assertThat(explanation.groups())
                .singleElement()
                .satisfies(group -> assertThat(group.mechanisms()).contains("slow-transfer", "rnr"));
        assertThat(Shipped.report(explanation)).containsPattern("ms in \\d+ RNR waits");
    }

    @ParameterizedTest
    @CsvSource({"roce, was paused", "infiniband, waited for credit"})
    void backPressureIsFollowedToWhereItBegan(String linkLayer, String words) {
        Explanation explanation = explain("""
                duration: 1s
                fabric: {topology: "ring:2,hosts=6", link_layer: %s}
                machines: [{device: hca}]
                apps: [{app: write-bw, hosts: "h[1-7]", to: h0, connect: manual, bytes: 10MB}]
                """.formatted(linkLayer));

        assertOnly(explanation, "congested-port", Symptom.SLOW_TRANSFER, words, "which began at leaf0:1");
    }

    @ParameterizedTest
    @CsvSource({"write-bw, h0", "write-bw, h1", "read-bw, h0", "read-bw, h1"})
    void aLinkThatTrainedSlowIsTracedToItsFault(String app, String slowHost) {
        Explanation explanation = explain("""
                duration: 1s
                fabric: {topology: "star:3", link_layer: roce, link_training: 1ms}
                machines: [{device: hca}]
                apps: [{app: %s, hosts: h1, to: h0, connect: manual, bytes: 10MB, start: 100ms}]
                faults: [{at: 1ms, do: port-down, hosts: %s, for: 1ms, set: {rate: 25Gbps}}]
                """.formatted(app, slowHost));

        assertOnly(
                explanation,
                "fault",
                Symptom.SLOW_TRANSFER,
                "ran at 25 Gb/s, where others of that switch run at 100 Gb/s");
    }

    @Test
    void aSmallReadDepthCostsRoundTrips() {
        assertOnly(explain(READER), "read-depth", Symptom.SLOW_TRANSFER, "at a depth of 1", "raise max_rd_atomic");
        assertOnly(explain(READER, "apps.Reader.depth=0"), "read-depth", Symptom.UNFINISHED, "max_rd_atomic is 0");
        assertHealthy(explain(READER, "apps.Reader.depth=16"));
    }

    @Test
    void theRecordIsTheSameOnAnyNumberOfThreads() {
        Scenario scenario =
                ScenarioFile.parse(CREDIT_LOOP, "1s", AppClasses.ofCaller()).scenario();
        List<Event> alone = new ArrayList<>();
        List<Event> shared = new ArrayList<>();
        LocalRun.run(scenario, Detail.notableOnly(), 1, RunListener.of(alone::add));
        LocalRun.run(scenario, Detail.notableOnly(), 3, RunListener.of(shared::add));

        assertThat(shared)
                .isEqualTo(alone)
                .hasAtLeastOneElementOfType(FlowEvent.Blocked.class)
                .hasAtLeastOneElementOfType(WaitEvent.QueuePair.class);
    }

    private static Explanation explain(String yaml, String... overrides) {
        return Shipped.explain(ScenarioFile.parse(yaml, "1s", List.of(overrides), AppClasses.ofCaller()));
    }

    private static void assertOnly(Explanation explanation, String root, Symptom symptom, String... words) {
        String report = Shipped.report(explanation);
        assertThat(explanation.groups()).as(report).hasSize(1);
        assertThat(explanation.groups().get(0).root().kind()).as(report).isEqualTo(root);
        assertThat(explanation.groups().get(0).count(symptom)).as(report).isPositive();
        assertThat(words).allSatisfy(part -> assertThat(report).contains(part));
    }

    private static void assertHealthy(Explanation explanation) {
        assertThat(Shipped.report(explanation)).isEqualTo("no failures");
    }
}
