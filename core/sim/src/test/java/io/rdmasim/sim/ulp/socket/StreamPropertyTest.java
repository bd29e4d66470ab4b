package io.rdmasim.sim.ulp.socket;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.timing;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.SocketListener;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Any pattern of writes arrives intact in both directions, nothing stalls, and nothing is left afterwards. */
class StreamPropertyTest {
    private static final int SEEDS = Integer.getInteger("seeds", 25);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        RSOCKET | 0 | 0 | false | bytes.delivered
        SDP     | 0 | 0 | false | sdp.copied_bytes
        SDP     | 1 | 0 | false | sdp.mode_changes
        SDP     | 1 | 1 | false | sdp.read_bytes
        SDP     | 8 | 3 | false | sdp.written_bytes
        SDP     | 4 | 2 | true  | sdp.written_bytes
        """)
    void everyByteArrivesOnceAndInOrder(
            Sockets.Protocol protocol, int sends, int receives, boolean mixed, String showsTheMode) {
        long total = 0;
        for (int seed = 1; seed <= SEEDS; seed++) {
            total += exchange(protocol, new StreamEnd.Style(sends, receives, mixed), seed)
                    .count(showsTheMode);
        }
        assertThat(total).isPositive();
    }

    private static Rig exchange(Sockets.Protocol protocol, StreamEnd.Style style, int seed) {
        Rig rig = Rig.on(
                star(2),
                seed(seed),
                seed % 2 == 0 ? all(ON_ROCE, machines(device(DeviceModel.RXE))) : all(),
                timing(seed % 3 == 0 ? Timing.COARSE : Timing.WIRE),
                seed % 5 == 0 ? loss(0.002).on("h0", "h1") : all());
        SocketOptions options = SocketOptions.DEFAULT.withAckTimeout(12).withBufferBytes(4096 << seed % 7);
        StreamEnd server = new StreamEnd(rig.process("h0"), style, seed);
        StreamEnd client = new StreamEnd(rig.process("h1"), style, -seed);
        List<SocketListener> listener = new ArrayList<>();
        listener.add(rig.process("h0").sockets(protocol).listen(7, 1, options, () -> {
            server.connected(listener.get(0).accept(server));
            listener.get(0).close();
        }));
        rig.process("h1").sockets(protocol).connect("h0", 7, options, client);
        rig.run(50 * SECOND);

        for (StreamEnd end : List.of(server, client)) {
            assertThat(end.error).as("seed %s", seed).isNull();
            assertThat(end.closed).as("closed, with seed %s", seed).isTrue();
            assertThat(Arrays.mismatch(end.received.toByteArray(), (end == server ? client : server).sent()))
                    .as("seed %s", seed)
                    .isEqualTo(-1);
        }
        assertThat(List.of(rig.resources("h0"), rig.resources("h1")))
                .allSatisfy(held -> assertThat(held).as("seed %s", seed).containsOnlyKeys("pd"));
        assertThat(rig.count("rc.rnr_naks")).as("seed %s", seed).isZero();
        assertThat(rig.tally().evidence()).as("seed %s", seed).allMatch(EvidenceEvent.SweepStep.class::isInstance);
        return rig;
    }
}
