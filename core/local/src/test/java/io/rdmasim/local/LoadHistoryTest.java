package io.rdmasim.local;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.NodeHistory;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import org.junit.jupiter.api.Test;

/** What each node sent over time, by which the map is shaded. */
class LoadHistoryTest {
    private static final Scenario SCENARIO =
            ScenarioFile.parse("""
                    fabric: {topology: "fat-tree:4", timing: coarse}
                    apps:
                      - {app: server, hosts: h1}
                      - {app: client, hosts: h9, to: h1, start: 500ms}
                    """, "1s", AppClasses.NOT_NEEDED).scenario();

    @Test
    void itAddsUpToTheTotalsAndIsTheSameOnAnyThreads() {
        int client = requireNonNull(SCENARIO.topology().node("h9")).id();
        Tally alone = run(1);
        NodeHistory history = merged(alone);

        assertThat(history.bins().values().stream()
                        .mapToLong(bytes -> bytes[client])
                        .sum())
                .isPositive()
                .isEqualTo(alone.sentBytes().get(client));
        assertThat(history.bins().entrySet().stream()
                        .filter(bin -> bin.getValue()[client] > 0)
                        .map(bin -> bin.getKey() * history.width()))
                .anyMatch(start -> start > 490 * Time.MILLISECOND && start < 520 * Time.MILLISECOND)
                .noneMatch(start -> start > 200 * Time.MILLISECOND && start < 490 * Time.MILLISECOND);
        assertThat(merged(run(2)).bins()).usingRecursiveComparison().isEqualTo(history.bins());
    }

    private static Tally run(int threads) {
        return LocalRun.run(SCENARIO, Detail.notableOnly(), threads, RunListener.of(event -> {}))
                .tally();
    }

    private static NodeHistory merged(Tally tally) {
        NodeHistory history = new NodeHistory(SCENARIO.topology().nodes().size());
        tally.load().forEach(history::addAll);
        return history;
    }
}
