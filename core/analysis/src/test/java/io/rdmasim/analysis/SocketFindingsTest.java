package io.rdmasim.analysis;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.SocketHandler;
import io.rdmasim.api.SocketListener;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.StreamSocket;
import io.rdmasim.sim.rig.Rig;
import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SocketFindingsTest {

    @ParameterizedTest
    @EnumSource
    void aReaderThatStopsHoldsTheWriterBackWithoutAFindingOrTraffic(Sockets.Protocol protocol) {
        Rig rig = Rig.star();
        SocketListener listener = rig.process("h1").sockets(protocol).listen(7, 1, SocketOptions.DEFAULT, () -> {});
        StreamSocket writer =
                rig.process("h2").sockets(protocol).connect("h1", 7, SocketOptions.DEFAULT, new SocketHandler() {});
        rig.run(10 * MILLISECOND);
        assertThat(listener.accept(new SocketHandler() {})).isNotNull();
        int taken = 0;
        for (int attempt = 0; attempt < 5; attempt++) {
            taken += writer.send(ByteBuffer.allocate(1 << 20));
            rig.run(10 * MILLISECOND);
        }
        long packets = rig.count("packets.sent");
        rig.run(SECOND);

        assertThat(taken).isBetween(128 << 10, 512 << 10);
        assertThat(rig.count("packets.sent")).isEqualTo(packets);
        assertThat(Analysed.result(rig).findings()).isEmpty();
    }
}
