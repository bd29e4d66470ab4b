package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.to;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import io.rdmasim.sim.scenario.fault.PauseFault;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NvmeTest {
    private static Rig run(Keys hostKeys, Keys targetKeys, Part... faults) {
        Rig rig = new Rig(
                star(4),
                set(FabricSettings::linkTraining, 10 * MILLISECOND),
                duration(60 * SECOND),
                app(NvmeofTargetSpec.class).named("target").on("h2", "h3").with(targetKeys),
                app(NvmeofHostSpec.class)
                        .named("host")
                        .on("h1")
                        .with(NvmeofHostSpec::rateIops, 5)
                        .with(hostKeys),
                all(faults));
        rig.finish();
        return rig;
    }

    private static double stall(Rig rig) {
        return rig.resultSoFar().measure("nvme.io_stall.max_s");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 16})
    void everyBlockIsCheckedAndEveryQueueConnected(int srqDepth) {
        Rig rig = run(
                to("h2", "h3")
                        .and(NvmeofHostSpec::subsystems, 2)
                        .and(NvmeofHostSpec::nrIoQueues, 3)
                        .and(NvmeofHostSpec::bs, 16 << 10),
                set(NvmeofTargetSpec::srqDepth, srqDepth));
        assertThat(rig.count("cm.rtu")).isEqualTo(2 * 2 * 4);
        assertThat(rig.count("connections.up")).isEqualTo(4);
        assertThat(rig.count("apps.host.ops")).isBetween(4 * 295L, 4 * 300L);
        assertThat(rig.count("apps.host.verified_bytes") + rig.count("apps.target.verified_bytes"))
                .isEqualTo(rig.count("apps.host.bytes"));
        assertThat(rig.kernelLog("h1"))
                .startsWith(
                        "nvme nvme0: creating 3 I/O queues.",
                        "nvme nvme0: new ctrl: NQN \"nqn.2016-06.io.spdk:cnode1\", addr 10.0.0.3:4420");
    }

    @Test
    void ioWaitsThroughARestartAndItsFailedAttempts() {
        Rig rig = run(to("h2"), DEFAULTS, restart().on("h2").at(SECOND).lasting(15 * SECOND));
        assertThat(rig.kernelLog("h1"))
                .map(line -> line.replace("nvme nvme0: ", ""))
                .endsWith(
                        "starting error recovery",
                        "Reconnecting in 10 seconds...",
                        "Connect rejected: status 8 (invalid service ID).",
                        "rdma connection establishment failed (-104)",
                        "Failed reconnect attempt 1",
                        "Reconnecting in 10 seconds...",
                        "creating 1 I/O queues.",
                        "Successfully reconnected (2 attempts)");
        assertThat(stall(rig)).isBetween(19.8, 20.2);
        assertThat(rig.count("nvme.io_errors")).isZero();
    }

    @Test
    void aSecondPathTakesOverAtOnce() {
        Rig rig = run(
                to("h2", "h3").and(NvmeofHostSpec::paths, 2),
                DEFAULTS,
                restart().on("h2").at(SECOND));
        assertThat(stall(rig)).isLessThan(0.01);
        assertThat(rig.count("apps.host.ops")).isGreaterThan(295);
    }

    @Test
    void theControllerGoesAfterItsLossTimeout() {
        Rig rig = run(
                to("h2").and(NvmeofHostSpec::reconnectDelay, 2 * SECOND).and(NvmeofHostSpec::ctrlLossTmo, 5 * SECOND),
                DEFAULTS,
                restart().on("h2").at(SECOND));
        assertThat(rig.count("connections.failed")).isEqualTo(3);
        assertThat(rig.count("nvme.controllers_removed")).isEqualTo(1);
        assertThat(rig.count("nvme.io_errors")).isEqualTo(1);
        assertThat(stall(rig)).isBetween(5.8, 6.1);
    }

    @Test
    void ioFailsFastWhileTheControllerStillReconnects() {
        Rig rig = run(
                to("h2").and(NvmeofHostSpec::fastIoFailTmo, 2 * SECOND),
                DEFAULTS,
                restart().on("h2").at(SECOND).lasting(5 * SECOND));
        assertThat(stall(rig)).isBetween(1.8, 2.0);
        assertThat(rig.count("nvme.io_errors")).isBetween(38L, 42L);
        assertThat(rig.count("connections.up")).isEqualTo(1);
    }

    @Test
    void anIoThatNeverEndsCountsAtItsAge() {
        assertThat(stall(run(
                        to("h2").and(NvmeofHostSpec::ctrlLossTmo, Time.NEVER),
                        DEFAULTS,
                        restart().on("h2").at(SECOND))))
                .isBetween(58.8, 59.0);
    }

    @Test
    void onlyTheKeepAliveNoticesAFrozenTarget() {
        Rig rig = run(
                to("h2").and(NvmeofHostSpec::iodepth, 0),
                DEFAULTS,
                fault(PauseFault.class).on("h2").at(SECOND).lasting(12 * SECOND));
        assertThat(rig.kernelLog("h1")).contains("nvme nvme0: I/O 0 QID 0 timeout");
        assertThat(rig.events("h1", ConnectionEvent.Lost.class).get(0).time())
                .isBetween(7500 * MILLISECOND, 7600 * MILLISECOND);
        assertThat(rig.count("connections.up")).isEqualTo(1);
        assertThat(run(
                                to("h2").and(NvmeofHostSpec::iodepth, 0).and(NvmeofHostSpec::keepAliveTmo, 0),
                                DEFAULTS,
                                fault(PauseFault.class).on("h2").at(SECOND))
                        .count("connections.lost"))
                .isZero();
    }

    @Test
    void theTargetLetsGoOfAHostThatHasCrashed() {
        Rig rig = run(to("h2"), DEFAULTS, crash().on("h1").at(SECOND));
        assertThat(rig.output("h2")).singleElement().asString().endsWith("due to keep alive timeout.");
        assertThat(rig.resources("h2")).doesNotContainKeys("qp", "mr");
    }

    @Test
    void aSubsystemThatTheTargetLacksIsRefused() {
        Rig rig = run(to("h2").and(NvmeofHostSpec::subsystems, 2), set(NvmeofTargetSpec::subsystems, 1));
        assertThat(rig.kernelLog("h1")).contains("nvme nvme1: Connect command failed, error wo/DNR bit: 386");
        assertThat(rig.count("connections.up")).isEqualTo(1);
    }
}
