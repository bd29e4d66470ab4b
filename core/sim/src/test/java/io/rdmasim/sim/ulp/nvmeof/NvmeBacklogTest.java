package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import org.junit.jupiter.api.Test;

/** SPDK listens with a backlog of 100, and reads its requests only when it polls. */
class NvmeBacklogTest {
    private static Result afterRestart(int hosts, Keys targetKeys, int atSeconds) {
        return Rig.result(
                star(201),
                duration((atSeconds + 23) * SECOND),
                app(NvmeofTargetSpec.class).on("h1").with(targetKeys),
                app(NvmeofHostSpec.class)
                        .on(hosts(2, hosts + 1))
                        .to("h1")
                        .startingAt(100 * MILLISECOND)
                        .with(NvmeofHostSpec::iodepth, 0),
                restart().on("h1").at(atSeconds * SECOND).lasting(SECOND));
    }

    /** The dropped ones are still waiting to send their first REQ again, so the restart does not touch them. */
    @Test
    void of199HostsThatStartTogether99AreDropped() {
        assertThat(afterRestart(199, DEFAULTS, 2).metrics())
                .containsEntry("cm.backlog_drops", 99L)
                .containsEntry("connections.lost", 100L)
                .containsEntry("connections.up", 199L);
    }

    @Test
    void hostsThatAreDroppedAfterARestartWaitForTheirReqToBeResent() {
        Result result = afterRestart(199, DEFAULTS, 8);
        assertThat(result.metrics())
                .containsEntry("cm.backlog_drops", 2 * 99L)
                .containsEntry("connections.lost", 199L)
                .containsEntry("connections.up", 199L);
        assertThat(result.measure("recovery.max_s")).isBetween(16.0, 16.5);
    }

    @Test
    void aLargerBacklogHoldsThemAll() {
        Result result = afterRestart(110, set(NvmeofTargetSpec::backlog, 110), 2);
        assertThat(result.count("cm.backlog_drops")).isZero();
        assertThat(result.measure("recovery.max_s")).isBetween(10.0, 10.2);
    }

    @Test
    void everyEventWaitsForAPoll() {
        Rig rig = new Rig(
                star(3),
                duration(2 * SECOND),
                app(NvmeofTargetSpec.class).on("h1"),
                app(NvmeofHostSpec.class)
                        .on("h2")
                        .to("h1")
                        .startingAt(3 * MILLISECOND)
                        .with(NvmeofHostSpec::iodepth, 0),
                restart().on("h2").at(1004 * MILLISECOND));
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
}
