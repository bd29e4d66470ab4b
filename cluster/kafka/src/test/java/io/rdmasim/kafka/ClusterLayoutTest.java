package io.rdmasim.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.scenario.Scenario;
import org.junit.jupiter.api.Test;

class ClusterLayoutTest {
    private static ClusterLayout layout(String fabric) {
        Scenario scenario = ScenarioFile.of(new ScenarioText("duration: 1s\nfabric: {" + fabric + "}", null))
                .scenario();
        return ClusterLayout.of(scenario, role -> role == Role.SM ? 1 : 2);
    }

    @Test
    void longLinksLetEveryServiceWork() {
        ClusterLayout layout = layout("topology: 'fat-tree:4', timing: {host: 1ms, switch: 1ms}");
        assertThat(layout.roles()).containsExactly(Role.SWITCH, Role.SWITCH, Role.SM, Role.NODE, Role.NODE);
        assertThat(layout.warnings()).isEmpty();
    }

    @Test
    void coarseTimingKeepsTheSwitchesTogetherAndSaysSo() {
        ClusterLayout layout = layout("topology: 'fat-tree:4', timing: coarse");
        assertThat(layout.roles()).containsExactly(Role.SWITCH, Role.SM, Role.NODE, Role.NODE);
        assertThat(layout.warnings())
                .singleElement()
                .asString()
                .contains("1 of the 2 switch-services will be idle", "fabric.timing");
    }

    @Test
    void wireTimingIsWarnedOf() {
        assertThat(layout("topology: 'fat-tree:4'").warnings())
                .singleElement()
                .asString()
                .contains("fabric.timing", "5,000 rounds");
    }
}
