package io.rdmasim.formats.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FixedKeysTest {
    @ParameterizedTest
    @CsvSource({
        "restart, hosts",
        "restart, hosts.0",
        "crash, apps.server.hosts.0",
        "restart, apps.server",
        "restart, apps",
        "restart, start",
        "sm-restart, hosts",
        "sm-restart, hosts.0",
        "sm-restart, sm.hosts.0"
    })
    void aFaultCannotMoveAnAppOrAManager(String fault, String path) {
        String yaml = """
                fabric: {topology: 'star:4'}
                sm: {hosts: [h1]}
                apps: [{app: server, hosts: [h1]}]
                faults: [{at: 1s, do: %s, hosts: h1, for: 0s, set: {%s: h2}}]
                """.formatted(fault, path);
        assertThatThrownBy(() -> ScenarioFile.parse(yaml, "5s", AppClasses.NOT_NEEDED))
                .hasMessage("scenario:4: faults.0.set." + path + ": a restart cannot change this");
    }

    @ParameterizedTest
    @CsvSource({
        "apps.client.reconnect.delay, true",
        "apps.0.adapter, true",
        "apps.client.hosts_tried, true",
        "apps.client.hosts, false",
        "apps.client.hosts.0, false",
        "apps.client, false",
        "faults.0.for, false"
    })
    void aWhatIfChangesOnlyAnAppsOwnSettingsWhileItRuns(String path, boolean changeable) {
        assertThat(FixedKeys.isAppSetting(path)).isEqualTo(changeable);
    }
}
