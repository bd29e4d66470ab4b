package io.rdmasim.kafka;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import java.util.Map;
import java.util.stream.Collectors;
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
    void distributedTimingKeepsALeafWithItsHostsAndCutsOnlyLongLinks() {
        Scenario scenario = ScenarioFile.of(new ScenarioText("""
        duration: 1s
        fabric: {topology: 'fat-tree:8', timing: distributed}
        apps:
          - {app: server, hosts: 'h4,h16,h28,h40,h52,h64'}
          - {app: client, hosts: 'h[80-127]', to: h4}
        """, null)).scenario();

        ClusterLayout layout = ClusterLayout.of(scenario, role -> role == Role.SM ? 1 : role == Role.NODE ? 3 : 2);

        assertThat(layout.warnings()).isEmpty();
        assertThat(layout.roles())
                .containsExactly(Role.SWITCH, Role.SWITCH, Role.SM, Role.NODE, Role.NODE, Role.NODE)
                .isEqualTo(ClusterLayout.rolesOf(scenario, layout.map()));
        assertThat(layout.map().horizons(scenario).lookahead()).isEqualTo(MILLISECOND);
        // The servers are on every third leaf, so dealing the leaves in turn would give them all to one service.
        for (Deployment app : scenario.apps()) {
            long third = app.programs().size() / 3;
            assertThat(app.programs().keySet().stream()
                            .collect(Collectors.groupingBy(layout.map()::shardOf, Collectors.counting())))
                    .isEqualTo(Map.of(3, third, 4, third, 5, third));
        }
    }

    @Test
    void aSwitchServiceClosesTheRoundsEvenIfEverySwitchHasHosts() {
        ClusterLayout layout = layout("topology: 'torus:3x3,hosts=2', timing: distributed");
        assertThat(layout.roles()).containsExactly(Role.SWITCH, Role.SM, Role.NODE, Role.NODE);
        assertThat(layout.warnings()).singleElement().asString().contains("1 of the 2 switch-services will be idle");
    }

    @Test
    void wireTimingIsWarnedOf() {
        assertThat(layout("topology: 'fat-tree:4'").warnings())
                .singleElement()
                .asString()
                .contains("fabric.timing", "10,000 rounds");
    }
}
