package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.PacketKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** QP 1 has a limited number of receives, so a burst of MADs can overflow it. */
class MadBurstTest {
    private static final String BURST = """
            duration: 10s
            fabric: {topology: "star:251", link_layer: roce}
            machines: [{hosts: h0, %s}]
            apps:
              - {app: server, hosts: h0}
              - {app: client, hosts: "h[1-250]", to: h0, connections: 4, start: 100ms%s}
            """;

    @Test
    void requestsThatFindNoReceiveComeAgainAfterTheTimeout() {
        Rig rig = new Rig(BURST.formatted("device: hca", ""));
        RunResult result = rig.finish();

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

    @ParameterizedTest
    @CsvSource({"device: hca, false", "mad_recv_queue_size: 512, true"})
    void aSubnetManagersHostHasALongerQueueByDefault(String machine, boolean overflows) {
        RunResult result = Rig.result(BURST.replace("roce", "infiniband").formatted(machine, ""));

        assertThat(result.count("packets.dropped.no_receive") > 0).isEqualTo(overflows);
        assertThat(result.count("connections.up")).isEqualTo(1000);
    }

    @Test
    void explainNamesTheQueueAndItsRemedyWorks() {
        String impatient = ", connect_timeout: 1s";
        Rig rig = new Rig(BURST.formatted("device: hca", impatient));
        rig.finish();

        assertThat(rig.failures())
                .filteredOn(failure -> failure.symptom() == Failure.Symptom.FAILED_ATTEMPT)
                .isNotEmpty()
                .allSatisfy(failure -> assertThat(failure.cause().root().kind()).isEqualTo("qp1-overflow"));
        assertThat(Rig.result(BURST.formatted("mad_recv_queue_size: 1024", impatient))
                        .metrics())
                .containsEntry("packets.dropped", 0L)
                .containsEntry("connections.failed", 0L);
    }
}
