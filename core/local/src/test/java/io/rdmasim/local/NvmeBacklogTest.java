package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.event.RdmaCmEvent;
import org.junit.jupiter.api.Test;

/** SPDK listens with a backlog of 100, and reads its requests only when it polls. */
class NvmeBacklogTest {
    private static RunResult restart(int hosts, String targetKeys, int atSeconds) {
        return Shipped.run(
                ScenarioFile.of(
                        new ScenarioText("""
            duration: %ss
            fabric: {topology: 'star:201'}
            apps:
              - {app: nvmeof-target, hosts: h1, %s}
              - {app: nvmeof-host, hosts: 'h[2-%s]', to: h1, iodepth: 0, start: 100ms}
            faults: [{at: %ss, do: restart, hosts: h1, for: 1s}]
            """.formatted(atSeconds + 23, targetKeys, hosts + 1, atSeconds), null)),
                event -> {});
    }

    /** The dropped ones are still waiting to send their first REQ again, so the restart does not touch them. */
    @Test
    void of199HostsThatStartTogether99AreDropped() {
        assertThat(restart(199, "", 2).metrics())
                .containsEntry("cm.backlog_drops", 99L)
                .containsEntry("connections.lost", 100L)
                .containsEntry("connections.up", 199L);
    }

    @Test
    void hostsThatAreDroppedAfterARestartWaitForTheirReqToBeResent() {
        RunResult result = restart(199, "", 8);
        assertThat(result.metrics())
                .containsEntry("cm.backlog_drops", 2 * 99L)
                .containsEntry("connections.lost", 199L)
                .containsEntry("connections.up", 199L);
        assertThat(result.measure("recovery.max_s")).isBetween(16.0, 16.5);
    }

    @Test
    void aLargerBacklogHoldsThemAll() {
        RunResult result = restart(110, "backlog: 110", 2);
        assertThat(result.count("cm.backlog_drops")).isZero();
        assertThat(result.measure("recovery.max_s")).isBetween(10.0, 10.2);
    }

    @Test
    void everyEventWaitsForAPoll() {
        Rig rig = new Rig("""
            duration: 2s
            fabric: {topology: 'star:3'}
            apps: [{app: nvmeof-target, hosts: h1}, {app: nvmeof-host, hosts: h2, to: h1, iodepth: 0, start: 3ms}]
            faults: [{at: 1004ms, do: restart, hosts: h2}]
            """);
        rig.finish();
        assertThat(rig.events("h1", RdmaCmEvent.Read.class))
                .map(event -> event.event() + " " + event.time() / MILLISECOND)
                .containsExactly(
                        "CONNECT_REQUEST 10",
                        "ESTABLISHED 20",
                        "CONNECT_REQUEST 20",
                        "ESTABLISHED 30",
                        "DISCONNECTED 1010");
    }

    @Test
    void aConnectThatTheFullBacklogMakesTooLateIsExplainedByIt() {
        Explanation explanation = Shipped.explain(ScenarioFile.of(new ScenarioText("""
            duration: 5s
            fabric: {topology: 'star:5'}
            machines: [{quirks: {nvme_connect_deadline: 3s}}]
            apps: [{app: nvmeof-target, hosts: h1, backlog: 2}, {app: nvmeof-host, hosts: 'h[2-4]', to: h1, iodepth: 0}]
            """, null)));
        assertThat(RootCauseTest.report(explanation)).contains("1 root cause", "the listen backlog of h1 was full");
    }
}
