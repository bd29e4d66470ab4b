package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import io.rdmasim.sim.scenario.fault.PauseFault;
import io.rdmasim.sim.wire.Opcode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keep-alives as Linux 6.1 sends them and SPDK expects them, and a set-up that loses a queue on its way. */
class NvmeKeepAliveTest {
    private static Rig run(long ioQueueCost, Keys hostKeys, Part... faults) {
        Rig rig = new Rig(
                star(3),
                duration(80 * SECOND),
                machines(set(Cost.NVME_IO_QUEUE, ioQueueCost).and(Costs::jitter, 0)),
                app(NvmeofTargetSpec.class).on("h1"),
                app(NvmeofHostSpec.class)
                        .on("h2")
                        .to("h1")
                        .with(NvmeofHostSpec::iodepth, 0)
                        .with(hostKeys),
                all(faults));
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
        Rig rig = run(6 * SECOND, DEFAULTS);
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
        Rig rig = run(
                4 * MILLISECOND,
                DEFAULTS,
                fault(PauseFault.class).on("h1").at(2 * SECOND).lasting(2 * SECOND));
        assertThat(Rig.gapsMs(
                        commands(rig).stream().filter(time -> time > SECOND).toList()))
                .containsOnly(2500L);
    }

    /** The target looks once in each timeout, which it has rounded up to a multiple of 10 s. */
    @ParameterizedTest
    @CsvSource({"5, 1, 10", "5, 3, 20", "5, 9, 20", "10, 1, 10", "11, 1, 20", "15, 9, 40"})
    void theTargetDropsASilentHostAtItsNextLook(int timeout, int crash, long seconds) {
        Rig rig = run(
                4 * MILLISECOND,
                set(NvmeofHostSpec::keepAliveTmo, timeout * SECOND),
                crash().on("h2").at(crash * SECOND));
        assertThat(rig.events("h1", AppEvent.Print.class))
                .singleElement()
                .matches(line -> line.text().endsWith("due to keep alive timeout."))
                .satisfies(line -> assertThat(line.time() - seconds * SECOND).isBetween(0L, 20 * MILLISECOND));
    }

    @Test
    void aControllerWhoseFirstKeepAliveComesAfterTenSecondsIsDropped() {
        Rig rig = run(8 * SECOND, DEFAULTS);
        assertThat(rig.events("h2", ConnectionEvent.Lost.class).get(0).time())
                .isBetween(10 * SECOND, 10_100 * MILLISECOND);
        assertThat(rig.events("h1", DriverEvent.KeepAliveExpired.class).get(0).silent())
                .isBetween(10 * SECOND, 10_001 * MILLISECOND);
    }

    @Test
    void aSetUpThatOutlastsTheTimeoutCarriesOnUntilItsConnectIsRefused() {
        Rig rig = run(12 * SECOND, DEFAULTS);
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
        Rig rig = run(
                SECOND,
                set(NvmeofHostSpec::nrIoQueues, 2),
                restart().on("h1").at(1500 * MILLISECOND).lasting(100 * MILLISECOND));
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
        Result result = Rig.result(
                star(3),
                duration(40 * SECOND),
                machines(set(Machine::madRecvQueueSize, 2048)),
                app(NvmeofTargetSpec.class).on("h1").with(NvmeofTargetSpec::subsystems, 48),
                app(NvmeofHostSpec.class)
                        .on("h2")
                        .to("h1")
                        .startingAt(100 * MILLISECOND)
                        .with(NvmeofHostSpec::nrIoQueues, 32)
                        .with(NvmeofHostSpec::iodepth, 0)
                        .with(NvmeofHostSpec::reconnectDelay, SECOND),
                restart().on("h1").at(22 * SECOND).lasting(100 * MILLISECOND));
        assertThat(result.metrics())
                .containsEntry("connections.lost", 48L)
                .containsEntry("connections.failed", 0L)
                .containsEntry("connections.up", 48L);
        assertThat(result.measure("recovery.max_s")).isBetween(7.0, 7.5);
    }
}
