package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.wire.Opcode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keep-alives as Linux 6.1 sends them and SPDK expects them, and a set-up that loses a queue on its way. */
class NvmeKeepAliveTest {
    private static Rig run(String ioQueueCost, String hostKeys, String faults) {
        Rig rig = new Rig("""
            duration: 80s
            fabric: {topology: 'star:3'}
            machines: [{costs: {nvme_io_queue: %s, jitter: 0}}]
            apps: [{app: nvmeof-target, hosts: h1}, {app: nvmeof-host, hosts: h2, to: h1, iodepth: 0, %s}]
            faults: [%s]
            """.formatted(ioQueueCost, hostKeys, faults));
        rig.finish();
        return rig;
    }

    /** Without I/O, the commands after the set-up are all keep-alives. */
    private static List<Long> commands(Rig rig) {
        return rig.rcSentBy("h2").stream()
                .filter(sent -> sent.opcode() == Opcode.RC_SEND_ONLY)
                .map(Rig.Sent::time)
                .toList();
    }

    @Test
    void theFirstGoesHalfATimeoutAfterTheIoQueuesAreUp() {
        Rig rig = run("6s", "", "");
        long live = rig.events("h2", ConnectionEvent.Established.class).get(0).time();
        assertThat(live).isBetween(6 * SECOND, 6100 * MILLISECOND);
        assertThat(commands(rig)).noneMatch(time -> time > SECOND && time < 6 * SECOND);
        List<Long> keepAlives =
                commands(rig).stream().filter(time -> time > live).toList();
        assertThat(keepAlives.get(0) - live).isBetween(2500 * MILLISECOND, 2501 * MILLISECOND);
        assertThat(Rig.gapsMs(keepAlives)).containsOnly(2500L);
        assertThat(rig.output("h1")).isEmpty();
    }

    @Test
    void aSlowAnswerDoesNotDelayTheNext() {
        Rig rig = run("4ms", "", "{at: 2s, do: pause, hosts: h1, for: 2s}");
        assertThat(Rig.gapsMs(
                        commands(rig).stream().filter(time -> time > SECOND).toList()))
                .containsOnly(2500L);
    }

    /** The target looks once in each timeout, which it has rounded up to a multiple of 10 s. */
    @ParameterizedTest
    @CsvSource({"5s, 1s, 10", "5s, 3s, 20", "5s, 9s, 20", "10s, 1s, 10", "11s, 1s, 20", "15s, 9s, 40"})
    void theTargetDropsASilentHostAtItsNextLook(String timeout, String crash, long seconds) {
        Rig rig = run("4ms", "keep_alive_tmo: " + timeout, "{at: " + crash + ", do: crash, hosts: h2}");
        assertThat(rig.events("h1", AppEvent.Print.class))
                .singleElement()
                .matches(line -> line.text().endsWith("due to keep alive timeout."))
                .satisfies(line -> assertThat(line.time() - seconds * SECOND).isBetween(0L, 20 * MILLISECOND));
    }

    @Test
    void aControllerWhoseFirstKeepAliveComesAfterTenSecondsIsDropped() {
        Rig rig = run("8s", "", "");
        assertThat(rig.events("h2", ConnectionEvent.Lost.class).get(0).time())
                .isBetween(10 * SECOND, 10_100 * MILLISECOND);
        assertThat(rig.events("h1", DriverEvent.KeepAliveExpired.class).get(0).silent())
                .isBetween(10 * SECOND, 10_001 * MILLISECOND);
    }

    @Test
    void aSetUpThatOutlastsTheTimeoutCarriesOnUntilItsConnectIsRefused() {
        Rig rig = run("12s", "", "");
        assertThat(rig.kernelLog("h2"))
                .startsWith(
                        "nvme nvme0: creating 1 I/O queues.",
                        "nvme nvme0: Connect command failed, error wo/DNR bit: 386",
                        "nvme nvme0: Reconnecting in 10 seconds...");
        assertThat(rig.events("h2", ConnectionEvent.Failed.class).get(0))
                .matches(failure ->
                        failure.why() == WantedConnection.Ending.DISCONNECTED && failure.time() > 12 * SECOND);
        assertThat(rig.count("connections.established")).isZero();
        assertThat(rig.count("cm.rej")).isZero();
    }

    /** The first I/O queue is connected when the target exits, and its Connect command then goes unanswered. */
    @Test
    void aCommandOfTheSetUpWaitsItsMinuteOnAQueueThatHasBeenDisconnected() {
        Rig rig = run("1s", "nr_io_queues: 2", "{at: 1500ms, do: restart, hosts: h1, for: 100ms}");
        assertThat(rig.kernelLog("h2")).contains("nvme nvme0: I/O 0 QID 1 timeout");
        assertThat(rig.events("h2", ConnectionEvent.Failed.class))
                .singleElement()
                .satisfies(failure -> assertThat(failure.time()).isBetween(62 * SECOND, 62_100 * MILLISECOND));
        assertThat(rig.count("connections.up")).isEqualTo(1);
    }

    /**
     * They all reconnect at once, and build their queues for longer than the 5 s that the host asked for. QP 1 has room
     * for all 1,584 DREQs, or most controllers would learn of the restart later, one by one.
     */
    @Test
    void manyControllersReconnectWithinTheRoundedTimeout() {
        RunResult result = Shipped.run(ScenarioFile.of(new ScenarioText("""
            duration: 40s
            fabric: {topology: 'star:3'}
            machines: [{mad_recv_queue_size: 2048}]
            apps:
              - {app: nvmeof-target, hosts: h1, subsystems: 48}
              - {app: nvmeof-host, hosts: h2, to: h1, nr_io_queues: 32, iodepth: 0, start: 100ms, reconnect_delay: 1s}
            faults: [{at: 22s, do: restart, hosts: h1, for: 100ms}]
            """, null)), event -> {});
        assertThat(result.metrics())
                .containsEntry("connections.lost", 48L)
                .containsEntry("connections.failed", 0L)
                .containsEntry("connections.up", 48L);
        assertThat(result.measure("recovery.max_s")).isBetween(7.0, 7.5);
    }
}
