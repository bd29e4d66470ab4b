package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.ConnectionEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NvmeTest {
    private static Rig run(String hostKeys, String targetKeys, String faults) {
        Rig rig = new Rig("""
            duration: 60s
            fabric: {topology: 'star:4', link_training: 10ms}
            apps:
              - {app: nvmeof-target, name: target, hosts: 'h[2-3]', %s}
              - {app: nvmeof-host, name: host, hosts: h1, rate_iops: 5, %s}
            faults: [%s]
            """.formatted(targetKeys, hostKeys, faults));
        rig.finish();
        return rig;
    }

    private static double stall(Rig rig) {
        return rig.resultSoFar().measure("nvme.io_stall.max_s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "srq_depth: 16"})
    void everyBlockIsCheckedAndEveryQueueConnected(String target) {
        Rig rig = run("to: 'h[2-3]', subsystems: 2, nr_io_queues: 3, bs: 16KiB", target, "");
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
        Rig rig = run("to: h2", "", "{at: 1s, do: restart, hosts: h2, for: 15s}");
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
        Rig rig = run("to: 'h[2-3]', paths: 2", "", "{at: 1s, do: restart, hosts: h2}");
        assertThat(stall(rig)).isLessThan(0.01);
        assertThat(rig.count("apps.host.ops")).isGreaterThan(295);
    }

    @Test
    void theControllerGoesAfterItsLossTimeout() {
        Rig rig = run("to: h2, reconnect_delay: 2s, ctrl_loss_tmo: 5s", "", "{at: 1s, do: restart, hosts: h2}");
        assertThat(rig.count("connections.failed")).isEqualTo(3);
        assertThat(rig.count("nvme.controllers_removed")).isEqualTo(1);
        assertThat(rig.count("nvme.io_errors")).isEqualTo(1);
        assertThat(stall(rig)).isBetween(5.8, 6.1);
    }

    @Test
    void ioFailsFastWhileTheControllerStillReconnects() {
        Rig rig = run("to: h2, fast_io_fail_tmo: 2s", "", "{at: 1s, do: restart, hosts: h2, for: 5s}");
        assertThat(stall(rig)).isBetween(1.8, 2.0);
        assertThat(rig.count("nvme.io_errors")).isBetween(38L, 42L);
        assertThat(rig.count("connections.up")).isEqualTo(1);
    }

    @Test
    void anIoThatNeverEndsCountsAtItsAge() {
        assertThat(stall(run("to: h2, ctrl_loss_tmo: -1", "", "{at: 1s, do: restart, hosts: h2}")))
                .isBetween(58.8, 59.0);
    }

    @Test
    void onlyTheKeepAliveNoticesAFrozenTarget() {
        Rig rig = run("to: h2, iodepth: 0", "", "{at: 1s, do: pause, hosts: h2, for: 12s}");
        assertThat(rig.kernelLog("h1")).contains("nvme nvme0: I/O 0 QID 0 timeout");
        assertThat(rig.events("h1", ConnectionEvent.Lost.class).get(0).time())
                .isBetween(7500 * MILLISECOND, 7600 * MILLISECOND);
        assertThat(rig.count("connections.up")).isEqualTo(1);
        assertThat(run("to: h2, iodepth: 0, keep_alive_tmo: 0s", "", "{at: 1s, do: pause, hosts: h2}")
                        .count("connections.lost"))
                .isZero();
    }

    @Test
    void theTargetLetsGoOfAHostThatHasCrashed() {
        Rig rig = run("to: h2", "", "{at: 1s, do: crash, hosts: h1}");
        assertThat(rig.output("h2")).singleElement().asString().endsWith("due to keep alive timeout.");
        assertThat(rig.resources("h2")).doesNotContainKeys("qp", "mr");
    }

    @Test
    void aSubsystemThatTheTargetLacksIsRefused() {
        Rig rig = run("to: h2, subsystems: 2", "subsystems: 1", "");
        assertThat(rig.kernelLog("h1")).contains("nvme nvme1: Connect command failed, error wo/DNR bit: 386");
        assertThat(rig.count("connections.up")).isEqualTo(1);
    }
}
