package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.rig.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys of a fault that the reader of a scenario works out: the sides of a split, and the paths of a {@code set}. */
class FaultKeysTest {

    @ParameterizedTest
    @CsvSource({"restart, port", "crash, apps.server.port"})
    void anAppComesBackWithTheSettingsThatAreSet(String fault, String path) {
        Rig rig = FileRig.star("""
                apps: [{app: server, hosts: 'h[1-2]'}, {app: client, hosts: h3, to: 'h[1-2]', port: 5000}]
                faults: [{at: 2s, do: %s, hosts: h2, for: 1s, set: {%s: 5000}}]
                """.formatted(fault, path));
        rig.run(10 * SECOND);
        assertThat(rig.events("h3", ConnectionEvent.Established.class))
                .map(event -> event.time() / SECOND)
                .singleElement()
                .matches(second -> second >= 3);
        assertThat(rig.events("h1", IbCmEvent.RejSent.class).size()).isGreaterThan(8);
    }

    @Test
    void aSplitByHostsLeavesEachSideConnected() {
        Rig rig = FileRig.on("topology: 'fat-tree:4'", """
                apps:
                  - {app: server, hosts: 'h[1,8]'}
                  - {app: client, hosts: 'h[7,15]', to: 'h[1,8]', start: 1ms, heartbeat: 1s}
                sm: {hosts: 'h0,h9', poll_interval: 100ms}
                faults: [{at: 1s, do: split, hosts: 'h[0-7]'}]
                """);
        rig.run(60 * SECOND);
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("connections.up", 2L)
                .containsEntry("connections.lost", 2L);
    }
}
