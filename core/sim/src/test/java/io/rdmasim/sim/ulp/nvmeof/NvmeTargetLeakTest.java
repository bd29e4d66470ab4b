package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.wire.PacketKind;
import org.junit.jupiter.api.Test;

/** A target lets go of connections that never came up. */
class NvmeTargetLeakTest {

    /** The host gives up while the target's REP is being lost. No receive is flushed to tell the target of that. */
    @Test
    void aTargetWithASharedReceiveQueueLetsGoOfARejectedConnection() {
        Rig rig = new Rig(
                star(3),
                duration(20 * SECOND),
                app(NvmeofTargetSpec.class).on("h1").with(NvmeofTargetSpec::srqDepth, 256),
                app(NvmeofHostSpec.class).on("h2").to("h1"),
                drop(PacketKind.CM_REP).on("h1"),
                restart().on("h2").at(SECOND));
        assertThat(rig.finish().defects()).isEmpty();
        assertThat(rig.cmExchange()).containsExactly("h2 REQ", "h1 REP", "h2 REJ 4");
        assertThat(rig.resources("h1")).containsEntry("cm_id", 1).doesNotContainKey("qp");
    }

    @Test
    void aTargetThatComesBackFromACrashLetsGoOfAStaleConnection() {
        Result result = Rig.result(
                Generators.star(5, 2),
                seed(2187),
                duration(60 * SECOND),
                app(NvmeofTargetSpec.class)
                        .named("t0")
                        .on("h4", "h3")
                        .with(NvmeofTargetSpec::port, 5000)
                        .with(NvmeofTargetSpec::srqDepth, 256),
                app(NvmeofHostSpec.class)
                        .named("n0")
                        .on("h0")
                        .to("h4", "h3")
                        .with(NvmeofHostSpec::port, 5000)
                        .with(NvmeofHostSpec::rateIops, 1)
                        .with(NvmeofHostSpec::keepAliveTmo, 15 * SECOND)
                        .with(NvmeofHostSpec::reconnectDelay, SECOND),
                app(WriteBwSpec.class)
                        .named("x1")
                        .on("h3")
                        .to("h0")
                        .startingAt(SECOND)
                        .with(Perftest::port, 5001)
                        .with(Perftest::size, 20_000)
                        .with(Perftest::iters, 40)
                        .with(Perftest::txDepth, 1),
                crash().on("h3").at(1_023_604 * MICROSECOND).lasting(20 * SECOND));
        assertThat(result.defects()).isEmpty();
        assertThat(result.count("cm.rej.10")).isPositive();
    }
}
