package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How the management network, which {@code connect: manual} uses, bears on shards and on live faults. */
class ManualConnectTest {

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
