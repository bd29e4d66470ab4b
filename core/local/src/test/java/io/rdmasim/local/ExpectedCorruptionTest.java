package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpectedCorruptionTest {

    @ParameterizedTest
    @CsvSource({"apps.server.corrupt: 0, false", "apps.client.corrupt: 1, true", "invariants.data_corrupt: 1, true"})
    void expectingOneAppsCorruptionExcusesNoOtherApp(String expectation, boolean passes) {
        ScenarioFile file = ScenarioFile.parse("""
                fabric: {topology: 'star:3'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]
                expect: {%s}
                """.formatted(expectation), "1s", AppClasses.NOT_NEEDED);
        SteppedRun run = new SteppedRun(file);
        run.runUntil(100 * Time.MILLISECOND);
        run.host("h2").process(1).report().checked(64, false);

        assertThat(run.result().passed()).isEqualTo(passes);
    }
}
