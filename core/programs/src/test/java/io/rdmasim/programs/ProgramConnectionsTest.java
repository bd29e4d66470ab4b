package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.ConnectionFilter;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.ProgramEvent;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What faults do to rping and other real programs, and how their connections show in the results. */
class ProgramConnectionsTest {
    @BeforeAll
    static void findProgram() {
        ProgramRig.need("rping");
    }

    @Test
    void aServersRestartDisconnectsTheClient() {
        ProgramRig.Result result = during("restart, hosts: h1, for: 1s").succeeded("client");
        assertThat(result.output("client")).contains("client DISCONNECT EVENT...");
        assertThat(endings(result)).containsExactly(Ending.DISCONNECTED);
        assertThat(result.metric("connections.unrecovered"))
                .as("rping ends with status 0, so it wants no more")
                .isZero();
        assertThat(roots(result)).containsExactly("fault 0 (restart)");
        assertThat(ladder(result))
                .containsSubsequence("established", "fault 0: restart", "lost: DISCONNECTED", "closed");
    }

    @Test
    void aServersCrashLeavesTheConnectionHalfOpen() {
        ProgramRig.Result result = during("crash, hosts: h1, for: 1s");
        assertThat(result.metric("apps.server.started")).isEqualTo(2);
        assertThat(result.metric("connections.half_open")).isEqualTo(1);
        assertThat(result.metric("connections.unrecovered")).isEqualTo(1);
    }

    /** The rebooted client uses its old QP number again, so the server first has to drop the old connection. */
    @Test
    void aCrashedClientRecoversItsConnection() {
        ProgramRig.Result result = during("crash, hosts: h2, for: 1s");
        assertThat(result.output("client")).contains("cma event RDMA_CM_EVENT_REJECTED, error 10");
        assertThat(endings(result)).startsWith(Ending.PROCESS_EXIT).endsWith(Ending.REJECTED);
        assertThat(result.metric("apps.client.succeeded")).isEqualTo(1);
        assertThat(result.metric("connections.wanted")).isEqualTo(1);
        assertThat(result.metric("connections.established")).isEqualTo(2);
        assertThat(result.metric("recovery.max_s")).isBetween(2L, 5L);
        assertThat(roots(result)).containsExactly("fault 0 (crash)");
    }

    @Test
    void aPauseOnlyDelaysThePings() {
        ProgramRig.Result result = during("pause, hosts: h1, for: 2s").succeeded("client");
        assertThat(result.events(ProgramEvent.Exited.class).get(0).time()).isGreaterThan(2 * Time.SECOND);
        assertThat(endings(result)).isEmpty();
    }

    @Test
    void aConnectionThatLastsCountsAsUp() {
        ProgramRig.Result result = during("pause, hosts: h1");
        assertThat(result.metric("connections.up")).isEqualTo(1);
        assertThat(result.metric("connections.never_lost")).isEqualTo(1);
    }

    @Test
    void aClientWhoseAdapterIsRemovedFailsUntilItIsBack() {
        ProgramRig.Result result = during("device-remove, hosts: h2, for: 1500ms");
        assertThat(result.output("client")).contains("cma detected device removal", "No RDMA devices were detected");
        assertThat(endings(result)).containsExactly(Ending.DEVICE_REMOVAL);
        assertThat(result.metric("apps.client.succeeded")).isEqualTo(1);
        assertThat(roots(result)).containsExactly("fault 0 (device-remove)");
    }

    @Test
    void anErrorOfTheProgramsQpIsTheLossOfItsConnection() {
        ProgramRig.Result result = during("drop, hosts: h2, packets: rc.send");
        assertThat(result.output("client")).contains("cq completion failed status 12");
        assertThat(endings(result)).containsExactly(Ending.COMPLETION_ERROR);
        assertThat(roots(result)).containsExactly("fault 0 (drop)");
        assertThat(ladder(result)).containsSubsequence("established", "RETRY_EXC_ERR", "lost: COMPLETION_ERROR");
    }

    /** The example's client waits half a second for an answer, which is far less than its QP would retry. */
    @Test
    void aConnectionThatAProgramGivesUpIsLost(@TempDir Path folder) throws Exception {
        String[] rest = {
            ProgramRig.CHECKOUT.resolve("examples/c-reconnect/conn.c").toString(), "-lrdmacm", "-libverbs"
        };
        ProgramRig.Result result = ProgramRig.run("""
            duration: 2s
            fabric: {topology: "star:3"}
            apps:
              - {app: program, name: server, hosts: h1, command: %s}
              - {app: program, name: client, hosts: h2, start: 100ms, command: %s h1}
            faults:
              - {at: 500ms, do: drop, hosts: h2, packets: rc.send, count: 1}
            """.formatted(
                        ProgramRig.compile("examples/c-reconnect/server.c", folder, rest),
                        ProgramRig.compile("examples/c-reconnect/client.c", folder, rest)));
        assertThat(endings(result)).containsExactly(Ending.TIMEOUT);
        assertThat(roots(result)).containsExactly("fault 0 (drop)");
        assertThat(result.metric("connections.up")).isEqualTo(1);
    }

    /** The fault begins a few pings after the client has connected. */
    private static ProgramRig.Result during(String fault) {
        return ProgramRig.run("""
            duration: 20s
            fabric: {topology: "star:3"}
            apps:
              - {app: program, name: server, hosts: h1, start: 50ms, command: rping -s -P}
              - {app: program, name: client, hosts: h2, start: 200ms, command: rping -c -a h1 -V -C 20, respawn: 1s}
            faults:
              - {at: 201500us, do: %s}
            """.formatted(fault));
    }

    private static List<Ending> endings(ProgramRig.Result result) {
        return result.events(ConnectionEvent.Ended.class).stream()
                .map(ConnectionEvent.Ended::why)
                .toList();
    }

    private static List<String> roots(ProgramRig.Result result) {
        Explainer explainer = new Explainer(result.scenario().topology());
        result.events().forEach(explainer);
        return explainer.explain(node -> true).groups().stream()
                .map(group -> group.root().title())
                .toList();
    }

    private static List<String> ladder(ProgramRig.Result result) {
        ConnectionFilter filter = new ConnectionFilter(/* host= */ 2, /* app= */ 1, /* connection= */ 0);
        result.events().forEach(filter::learn);
        Ladder ladder = new Ladder(filter, String::valueOf);
        result.events().stream().filter(filter).forEach(ladder);
        return ladder.rungs().stream().map(Ladder.Rung::text).toList();
    }
}
