package io.rdmasim.sim.host;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.api.Time;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.ReconnectSpec;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A scenario that names no device gets what real clusters have, on either link layer. */
class DeviceDefaultTest {

    @ParameterizedTest
    @EnumSource(LinkLayer.class)
    void aDeadPeerIsNoticedAfterEightTimeouts(LinkLayer layer) {
        Rig rig = new Rig(
                star(3),
                linkLayer(layer),
                duration(300 * SECOND),
                server().on("h1"),
                client().on("h2").to("h1").startingAt(100 * MILLISECOND).with(ClientSpec::heartbeat, SECOND),
                crash().on("h1").at(5 * SECOND).lasting(5 * SECOND));
        Result result = rig.finish();

        assertThat(rig.events("h2", VerbsEvent.CompletionError.class))
                .singleElement()
                .satisfies(error -> {
                    assertThat(error.status()).isEqualTo(WcStatus.RETRY_EXC_ERR);
                    assertThat(Time.toSeconds(error.time())).isCloseTo(5.1 + 8 * 2.147, within(0.02));
                });
        assertThat(result.count("connections.lost")).isEqualTo(1);
        assertThat(result.count("connections.up")).isEqualTo(1);
    }

    @Test
    void aMessageOnRoceMayBeLongerThanSoftRoceAllows() {
        Result result = Rig.result(
                star(2),
                ON_ROCE,
                duration(SECOND),
                app(WriteBwSpec.class)
                        .on("h0")
                        .to("h1")
                        .with(Perftest::size, 16 << 20)
                        .with(Perftest::iters, 2)
                        .with(ReconnectSpec::attempts, 0));

        assertThat(result.count("apps.write-bw.verified_bytes")).isEqualTo(32 << 20);
        assertThat(result.count("wc.LOC_LEN_ERR")).isZero();
    }
}
