package io.rdmasim.sim.host.mad;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.PacketKind;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** QP 1 has a limited number of receives, so a burst of MADs can overflow it. */
class MadBurstTest {
    private static Rig burst(LinkLayer layer, Keys server) {
        return new Rig(
                star(251),
                linkLayer(layer),
                duration(10 * SECOND),
                machines(server, "h0"),
                server().on("h0"),
                client().on(hosts(1, 250))
                        .to("h0")
                        .startingAt(100 * MILLISECOND)
                        .with(ClientSpec::connections, 4));
    }

    @Test
    void requestsThatFindNoReceiveComeAgainAfterTheTimeout() {
        Rig rig = burst(LinkLayer.ROCE, DEFAULTS);
        Result result = rig.finish();

        // Of 1,000 REQs in 0.6 ms, 512 find a receive and about 200 more find one that was posted again.
        long dropped = rig.events("h0", PacketEvent.Dropped.class).stream()
                .filter(drop -> drop.headers().kind() == PacketKind.CM_REQ)
                .count();
        assertThat(dropped).isBetween(250L, 350L);
        assertThat(result.count("packets.dropped.no_receive")).isEqualTo(result.count("packets.dropped"));
        assertThat(result.count("cm.req")).isEqualTo(1000 + dropped);
        assertThat(rig.timesOf(CmReq.class).stream().filter(time -> time > SECOND))
                .hasSize((int) dropped)
                .allMatch(time -> time / (10 * MILLISECOND) == 624);
        assertThat(result.count("connections.up")).isEqualTo(1000);
    }

    static Stream<Arguments> queues() {
        return Stream.of(Arguments.of(DEFAULTS, false), Arguments.of(set(Machine::madRecvQueueSize, 512), true));
    }

    @ParameterizedTest
    @MethodSource("queues")
    void aSubnetManagersHostHasALongerQueueByDefault(Keys machine, boolean overflows) {
        Result result = burst(LinkLayer.INFINIBAND, machine).finish();

        assertThat(result.count("packets.dropped.no_receive") > 0).isEqualTo(overflows);
        assertThat(result.count("connections.up")).isEqualTo(1000);
    }
}
