package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Finding;
import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.RandomFaults;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.local.search.Goal;
import io.rdmasim.local.search.Shrinker;
import io.rdmasim.local.search.Sweep;
import io.rdmasim.local.search.Trial;
import io.rdmasim.sim.scenario.fault.CrashFault;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SearchTest {
    @Test
    void shrinkingLeavesTheTwoFaultsThatMatterAndTheirHosts() {
        ScenarioFile storm = Shipped.load("failed-storm");
        assertThat(storm.scenario().topology().hosts()).hasSize(128);
        assertThat(storm.scenario().faults()).hasSize(20);
        ScenarioFile least = shrunk(storm);
        assertThat(least.scenario().faults())
                .extracting(fault -> fault.kind().name())
                .containsExactly("restart", "port-down");
        assertThat(least.scenario().topology().hosts()).hasSize(3);
        assertThat(least.scenario().duration()).isLessThan(storm.scenario().duration());
        assertThat(Trial.of(ScenarioFile.of(least.text())).failure())
                .isEqualTo("connections.unrecovered is 1, expected == 0");
    }

    @Test
    void shrinkingKeepsAFindingThatAPickedFaultCauses() {
        ScenarioFile least = shrunk(ScenarioFile.of(new ScenarioText("""
                duration: 30s
                fabric: {topology: 'fat-tree:4', link_layer: roce, link_training: 100ms}
                apps: [{app: server, hosts: h0}, {app: client, hosts: 'h[1-15]', to: h0, connections: 3}]
                faults:
                  - {at: 1s, do: latency, add: 1ms, hosts: all, pick: 2, for: 1s, every: 2s}
                  - {at: 9s, do: crash, hosts: 'h[1-15]', pick: 3, for: 1s, every: 5s}
                """, null)));
        assertThat(least.scenario().faults())
                .singleElement()
                .matches(fault ->
                        fault.kind() instanceof CrashFault && fault.targets().size() == 1);
        assertThat(least.scenario().duration()).isLessThan(5 * Time.SECOND);
        assertThat(Trial.of(least).findings()).extracting(Finding::kind).containsExactly(Finding.Kind.STALE_CONNECTION);
    }

    @Test
    void aHealthyRunGivesNothingToShrinkTo() {
        ScenarioFile healthy = Shipped.load("field/wrong-pkey-fixed");
        assertThat(Goal.of(healthy)).isEmpty();
    }

    @Test
    void aSweepGivesEachRunItsOwnResultOnAnyNumberOfThreads() {
        List<Map<String, String>> grid = Sweep.grid(Map.of("apps.client.reconnect.jitter", List.of("0", "full")));
        Function<List<String>, ScenarioFile> load =
                overrides -> RandomFaults.add(Shipped.load("small-storm", overrides.toArray(String[]::new)), 3);
        Sweep sweep = Sweep.run(grid, List.of(1L, 2L), load, 3, () -> {});
        assertThat(sweep.variants())
                .flatExtracting(Sweep.Variant::runs)
                .extracting(run -> run.trial().result().digest())
                .hasSize(4)
                .doesNotHaveDuplicates();
        ScenarioFile last = load.apply(List.of("apps.client.reconnect.jitter=full", "seed=2"));
        assertThat(last.scenario().faults())
                .hasSize(Shipped.load("small-storm").scenario().faults().size() + 3);
        assertThat(sweep.variants().get(1).runs().get(1).trial()).isEqualTo(Trial.of(ScenarioFile.of(last.text())));
    }

    private static ScenarioFile shrunk(ScenarioFile file) {
        return Shrinker.shrink(file, Goal.of(file).orElseThrow(), smaller -> {});
    }
}
