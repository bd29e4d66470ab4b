package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeepAliveCauseTest {
    /** The target drops the controller just after its set-up, or during it. */
    @ParameterizedTest
    @ValueSource(strings = {"8s", "12s"})
    void aControllerThatIsTooSlowToComeUpIsExplainedByItsKeepAlive(String ioQueueCost) {
        ScenarioFile file = ScenarioFile.of(new ScenarioText("""
            duration: 15s
            fabric: {topology: 'star:3'}
            machines: [{costs: {nvme_io_queue: %s, jitter: 0}}]
            apps: [{app: nvmeof-target, hosts: h1}, {app: nvmeof-host, hosts: h2, to: h1, iodepth: 0}]
            """.formatted(ioQueueCost), null));
        assertThat(RootCauseTest.report(Shipped.explain(file)))
                .contains("1 root cause", "h1 had had no keep-alive from that controller for 10 s");
    }
}
