package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.scenario.Scenario;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadsTest {
    @ParameterizedTest
    @CsvSource({"'h[0-126]', 8, 1", "all, 8, 3", "all, 2, 2"})
    void aRunTakesTheCoresThatItsMachinesCanKeepBusy(String hosts, int cores, int threads) {
        Scenario scenario =
                ScenarioFile.of(new ScenarioText("""
                        duration: 1s
                        fabric: {topology: 'fat-tree:10'}
                        apps: [{app: server, hosts: '%s'}]
                        """.formatted(hosts), null)).scenario();

        assertThat(LocalRun.threadsFor(scenario, cores)).isEqualTo(threads);
    }

    @Test
    void everyTaskOfEveryRoundRunsOnce() {
        int[] runs = new int[5];
        try (WorkerPool pool = new WorkerPool(3)) {
            for (int round = 0; round < 2000; round++) {
                pool.run(runs.length, task -> runs[task]++);
            }
        }

        assertThat(runs).containsOnly(2000);
    }

    @Test
    void aHelpersFailureReachesTheCaller() {
        Phaser bothBegun = new Phaser(2);
        Thread caller = Thread.currentThread();
        try (WorkerPool pool = new WorkerPool(2)) {
            assertThatThrownBy(() -> pool.run(2, task -> {
                        bothBegun.arriveAndAwaitAdvance();
                        if (!Thread.currentThread().equals(caller)) {
                            throw new IllegalStateException("from a helper");
                        }
                    }))
                    .hasMessage("from a helper");
        }
    }
}
