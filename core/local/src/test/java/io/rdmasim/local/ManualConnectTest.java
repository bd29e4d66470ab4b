package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in tools with {@code connect: manual}, which swap their addresses over the management network. */
class ManualConnectTest {
    private static final String PINGPONG = "apps: [{app: rc-pingpong, hosts: h2, to: h1, start: 2s, iters: 10}]\n";

    @Test
    void theyNeedNoSubnetAdministrator() {
        RunResult result = Rig.result("duration: 10s\nfabric: {topology: 'star:3'}\n" + PINGPONG
                + "faults: [{at: 1s, do: sm-restart, for: 20s}]");
        assertThat(result.metrics())
                .containsEntry("apps.rc-pingpong.ops", 10L)
                .containsEntry("apps.rc-pingpong.errors", 0L)
                .containsEntry("sa.queries", 0L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "port-down, hosts: h1",
                "port-down, hosts: h2",
                "crash, hosts: h1",
                "restart, hosts: h1",
                "pause, hosts: h1",
                "device-remove, hosts: h1",
                "device-remove, hosts: h2"
            })
    void aClientWaitsUntilBothSidesAreReady(String fault) {
        RunResult result = Rig.result("duration: 20s\nfabric: {topology: 'star:3'}\n" + PINGPONG
                + "faults: [{at: 1s, for: 2s, do: " + fault + "}]");
        assertThat(result.metrics())
                .containsEntry("apps.rc-pingpong.ops", 10L)
                .containsEntry("apps.rc-pingpong.errors", 0L);
    }

    @Test
    void aClientGivesUpWhenItsAdapterIsRemoved() {
        RunResult result = Rig.result("""
                duration: 1s
                fabric: {topology: 'star:3'}
                apps: [{app: rc-pingpong, hosts: h2, to: h1, iters: 100000}]
                faults: [{at: 5ms, do: device-remove, hosts: h2}]
                """);
        assertThat(result.count("apps.rc-pingpong.ops")).isBetween(1L, 99_999L);
        assertThat(result.metrics())
                .containsEntry("apps.rc-pingpong.errors", 1L)
                .containsEntry("apps.rc-pingpong.unfinished", 0L);
    }

    @Test
    void aPeerThatDoesNotAnswerArpFailsThePathAndExplainNamesTheFault() {
        Rig rig = new Rig("duration: 4s\nfabric: {topology: 'star:3', link_layer: roce}\n" + PINGPONG
                + "faults: [{at: 1s, do: drop, packets: arp, hosts: h1}]");
        assertThat(rig.finish().count("rc.timeouts")).isZero();
        assertThat(rig.failures()).isNotEmpty().allSatisfy(failure -> {
            assertThat(failure.symptom()).isEqualTo(Failure.Symptom.FAILED_CALL);
            assertThat(failure.cause().root().fault()).isZero();
        });
    }

    /** The management network is the shortest way between shards here, so the horizons must allow for it. */
    @Test
    void theDigestIsTheSameOnAnyNumberOfThreads() {
        Scenario scenario = scenario("rc-pingpong, iters: 3");
        assertThat(IntStream.of(1, 2, 3)
                        .mapToObj(threads -> LocalRun.run(
                                        scenario, Detail.notableOnly(), threads, RunListener.of(event -> {}))
                                .tally()
                                .digest())
                        .distinct())
                .hasSize(1);
    }

    @Test
    void onlyAScenarioThatUsesTheNetworkHasItInItsHorizons() {
        ShardMap map = new ShardMap(new int[] {1, 1, 2, 2, 0});
        assertThat(map.horizons(scenario("write-bw, connect: manual")).lookahead())
                .isEqualTo(10 * MICROSECOND);
        assertThat(map.horizons(scenario("write-bw, connect: cm")).lookahead()).isEqualTo(MILLISECOND);
    }

    @Test
    void aLiveFaultCannotBringTheNetworkIntoARunWithoutIt() {
        ScenarioFile file = file("write-bw, connect: cm");
        String fault = "{do: restart, hosts: all, set: {connect: manual}}";
        assertThatThrownBy(() -> file.fault(fault, 0)).hasMessageContaining("cannot start to use it");
        assertThat(file.withFaults(List.of(fault)).scenario().usesManagementNetwork())
                .isTrue();
    }

    private static Scenario scenario(String app) {
        return file(app).scenario();
    }

    private static ScenarioFile file(String app) {
        return ScenarioFile.of(new ScenarioText("""
                duration: 1s
                fabric: {topology: 'star:4', timing: coarse, management_latency: 10us}
                apps: [{app: %s, hosts: all, pattern: permutation}]
                """.formatted(app), null));
    }
}
