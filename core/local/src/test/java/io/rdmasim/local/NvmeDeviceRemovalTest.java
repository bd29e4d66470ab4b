package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.ConnectionEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What nvme_rdma_remove_one does to a host's controllers, and what a target's removal does to its hosts. */
class NvmeDeviceRemovalTest {
    private static final String UNPLUG = "{at: 5s, do: device-remove, hosts: h1, for: 2s}";
    private static final String RESTART = "{at: 1s, do: restart, hosts: h2, for: 1s}";

    /** An I/O queue takes half a second to build, so that a fault can hit a set-up. */
    private static Rig run(String hostKeys, String targetKeys, String... faults) {
        Rig rig = new Rig("""
            duration: 40s
            fabric: {topology: 'star:4'}
            machines: [{costs: {nvme_io_queue: 400ms}}]
            apps:
              - {app: nvmeof-target, hosts: 'h[2-3]', %s}
              - {app: nvmeof-host, name: host, hosts: h1, rate_iops: 5, %s}
            faults: [%s]
            """.formatted(targetKeys, hostKeys, String.join(", ", faults)));
        assertThat(rig.finish().invariants()).allMatch(check -> check.violations() == 0);
        return rig;
    }

    private static void assertDeleted(Rig rig, long controllers) {
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("nvme.controllers_removed", controllers)
                .containsEntry("nvme.io_errors", 1L)
                .containsEntry("connections.up", 0L)
                .containsEntry("connections.unrecovered", controllers);
        assertThat(rig.resources("h1")).doesNotContainKeys("cm_id", "qp", "cq", "mr");
    }

    private static void assertUp(Rig rig, long controllers) {
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("nvme.controllers_removed", 0L)
                .containsEntry("nvme.io_errors", 0L)
                .containsEntry("connections.up", controllers);
    }

    @ParameterizedTest
    @ValueSource(strings = {"io_time: 100us", "io_time: 3s"})
    void aLiveControllerIsDeletedWhetherOrNotIoIsInFlight(String target) {
        Rig rig = run("to: h2", target, UNPLUG);
        assertDeleted(rig, 1);
        assertThat(rig.count("cm.req")).isEqualTo(2);
        assertThat(rig.kernelLog("h1")).endsWith("nvme nvme0: Removing ctrl: NQN \"nqn.2016-06.io.spdk:cnode1\"");
        assertThat(rig.resources("h2")).doesNotContainKey("qp");
    }

    @Test
    void everyPathGoesAndIoTriesNoOther() {
        Rig rig = run("to: 'h[2-3]', paths: 2", "io_time: 3s", UNPLUG);
        assertDeleted(rig, 2);
        assertThat(rig.events("h1", ConnectionEvent.Lost.class))
                .hasSize(2)
                .allMatch(lost -> lost.why() == WantedConnection.Ending.DEVICE_REMOVAL);
    }

    @Test
    void aControllerThatIsReconnectingIsDeleted() {
        assertDeleted(run("to: h2, reconnect_delay: 3800ms", "", RESTART, UNPLUG), 1);
    }

    @Test
    void aControllerThatWaitsToReconnectIsDeletedWithALiveOne() {
        assertDeleted(run("to: 'h[2-3]', paths: 2", "", RESTART, UNPLUG), 2);
    }

    @Test
    void controllersThatAllWaitToReconnectSurvive() {
        assertUp(run("to: h2", "", RESTART, UNPLUG), 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"500us", "5ms", "200ms"})
    void aFirstConnectFailsAndIsTriedAgain(String at) {
        Rig rig = run("to: h2", "", "{at: " + at + ", do: device-remove, hosts: h1, for: 2s}");
        assertUp(rig, 1);
        assertThat(rig.count("connections.failed")).isEqualTo(1);
    }

    @Test
    void ioDoesNotWaitForAPathThatHasNeverBeenLive() {
        Rig rig = run("to: 'h[2-3]', paths: 2", "", "{do: restart, hosts: h3}", UNPLUG);
        assertThat(rig.count("nvme.controllers_removed")).isEqualTo(1);
        assertThat(rig.count("nvme.io_errors")).isPositive();
        assertThat(rig.resultSoFar().measure("nvme.io_stall.max_s")).isLessThan(0.01);
    }

    @Test
    void restartingTheAppConnectsAgain() {
        Rig rig = run("to: h2", "", UNPLUG, "{at: 10s, do: restart, hosts: h1, for: 0s}");
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("nvme.controllers_removed", 1L)
                .containsEntry("connections.up", 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"srq_depth: 0", "srq_depth: 16"})
    void aTargetServesAgainWhenItsAdapterIsBack(String target) {
        Rig rig = run("to: h2", target, "{at: 5s, do: device-remove, hosts: h2, for: 2s}");
        assertUp(rig, 1);
        assertThat(rig.resultSoFar().measure("recovery.max_s")).isBetween(10.3, 10.6);
        assertThat(rig.resources("h2")).containsEntry("qp", 2).containsEntry("cm_id", 3);
    }

    @Test
    void ioMovesToTheOtherPathWhenATargetLosesItsAdapter() {
        Rig rig = run("to: 'h[2-3]', paths: 2", "", "{at: 5s, do: device-remove, hosts: h2}");
        assertUp(rig, 1);
        assertThat(rig.resultSoFar().measure("nvme.io_stall.max_s")).isLessThan(0.01);
        assertThat(rig.resources("h2")).containsEntry("cm_id", 1).doesNotContainKey("qp");
    }
}
