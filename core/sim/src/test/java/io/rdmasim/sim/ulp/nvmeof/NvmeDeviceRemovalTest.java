package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.to;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What nvme_rdma_remove_one does to a host's controllers, and what a target's removal does to its hosts. */
class NvmeDeviceRemovalTest {
    private static final FaultPart UNPLUG =
            fault(DeviceRemoveFault.class).on("h1").at(5 * SECOND).lasting(2 * SECOND);
    private static final FaultPart RESTART = restart().on("h2").at(SECOND).lasting(SECOND);

    /** An I/O queue takes half a second to build, so that a fault can hit a set-up. */
    private static Rig run(Keys hostKeys, Keys targetKeys, Part... faults) {
        Rig rig = new Rig(
                star(4),
                duration(40 * SECOND),
                machines(set(Cost.NVME_IO_QUEUE, 400 * MILLISECOND)),
                app(NvmeofTargetSpec.class).on("h2", "h3").with(targetKeys),
                app(NvmeofHostSpec.class)
                        .named("host")
                        .on("h1")
                        .with(NvmeofHostSpec::rateIops, 5)
                        .with(hostKeys),
                all(faults));
        assertThat(rig.finish().defects()).isEmpty();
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
    @ValueSource(longs = {100 * MICROSECOND, 3 * SECOND})
    void aLiveControllerIsDeletedWhetherOrNotIoIsInFlight(long ioTime) {
        Rig rig = run(to("h2"), set(NvmeofTargetSpec::ioTime, ioTime), UNPLUG);
        assertDeleted(rig, 1);
        assertThat(rig.count("cm.req")).isEqualTo(2);
        assertThat(rig.kernelLog("h1")).endsWith("nvme nvme0: Removing ctrl: NQN \"nqn.2016-06.io.spdk:cnode1\"");
        assertThat(rig.resources("h2")).doesNotContainKey("qp");
    }

    @Test
    void everyPathGoesAndIoTriesNoOther() {
        Rig rig = run(to("h2", "h3").and(NvmeofHostSpec::paths, 2), set(NvmeofTargetSpec::ioTime, 3 * SECOND), UNPLUG);
        assertDeleted(rig, 2);
        assertThat(rig.events("h1", ConnectionEvent.Lost.class))
                .hasSize(2)
                .allMatch(lost -> lost.why() == WantedConnection.Ending.DEVICE_REMOVAL);
    }

    @Test
    void aControllerThatIsReconnectingIsDeleted() {
        assertDeleted(
                run(to("h2").and(NvmeofHostSpec::reconnectDelay, 3800 * MILLISECOND), DEFAULTS, RESTART, UNPLUG), 1);
    }

    @Test
    void aControllerThatWaitsToReconnectIsDeletedWithALiveOne() {
        assertDeleted(run(to("h2", "h3").and(NvmeofHostSpec::paths, 2), DEFAULTS, RESTART, UNPLUG), 2);
    }

    @Test
    void controllersThatAllWaitToReconnectSurvive() {
        assertUp(run(to("h2"), DEFAULTS, RESTART, UNPLUG), 1);
    }

    @ParameterizedTest
    @ValueSource(longs = {500 * MICROSECOND, 5 * MILLISECOND, 200 * MILLISECOND})
    void aFirstConnectFailsAndIsTriedAgain(long at) {
        Rig rig = run(
                to("h2"),
                DEFAULTS,
                fault(DeviceRemoveFault.class).on("h1").at(at).lasting(2 * SECOND));
        assertUp(rig, 1);
        assertThat(rig.count("connections.failed")).isEqualTo(1);
    }

    @Test
    void ioDoesNotWaitForAPathThatHasNeverBeenLive() {
        Rig rig = run(
                to("h2", "h3").and(NvmeofHostSpec::paths, 2),
                DEFAULTS,
                restart().on("h3"),
                UNPLUG);
        assertThat(rig.count("nvme.controllers_removed")).isEqualTo(1);
        assertThat(rig.count("nvme.io_errors")).isPositive();
        assertThat(rig.resultSoFar().measure("nvme.io_stall.max_s")).isLessThan(0.01);
    }

    @Test
    void restartingTheAppConnectsAgain() {
        Rig rig = run(
                to("h2"), DEFAULTS, UNPLUG, restart().on("h1").at(10 * SECOND).lasting(0));
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("nvme.controllers_removed", 1L)
                .containsEntry("connections.up", 1L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 16})
    void aTargetServesAgainWhenItsAdapterIsBack(int srqDepth) {
        Rig rig = run(
                to("h2"),
                set(NvmeofTargetSpec::srqDepth, srqDepth),
                fault(DeviceRemoveFault.class).on("h2").at(5 * SECOND).lasting(2 * SECOND));
        assertUp(rig, 1);
        assertThat(rig.resultSoFar().measure("recovery.max_s")).isBetween(10.3, 10.6);
        assertThat(rig.resources("h2")).containsEntry("qp", 2).containsEntry("cm_id", 3);
    }

    @Test
    void ioMovesToTheOtherPathWhenATargetLosesItsAdapter() {
        Rig rig = run(
                to("h2", "h3").and(NvmeofHostSpec::paths, 2),
                DEFAULTS,
                fault(DeviceRemoveFault.class).on("h2").at(5 * SECOND));
        assertUp(rig, 1);
        assertThat(rig.resultSoFar().measure("nvme.io_stall.max_s")).isLessThan(0.01);
        assertThat(rig.resources("h2")).containsEntry("cm_id", 1).doesNotContainKey("qp");
    }
}
