package io.rdmasim.sim.host.nic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SendQueuesTest {
    private final SendQueues port = new SendQueues();
    private final SendQueues other = new SendQueues();
    private final List<PacketSource> sources =
            Stream.<PacketSource>generate(Idle::new).limit(4).toList();

    private static final class Idle extends PacketSource {
        @Override
        protected double staticRate() {
            return 0;
        }

        @Override
        protected int priority() {
            return 0;
        }

        @Override
        protected RateLimiter limiter() {
            return null;
        }

        @Override
        protected Packet nextPacket() {
            return null;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aSourceThatMigratesLeavesItsOldQueueWhole(int place) {
        sources.subList(0, 3).forEach(port::addSource);

        other.addSource(sources.get(place));
        port.addSource(sources.get(3));

        assertThat(drain(other::pollSource)).containsExactly(sources.get(place));
        assertThat(drain(port::pollSource))
                .isEqualTo(sources.stream()
                        .filter(source -> source != sources.get(place))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void whatAPauseHeldUpGoesFirstAndInItsOrder(int held) {
        List<Packet> packets = IntStream.range(0, 4)
                .mapToObj(qp -> new Packet(Opcode.RC_ACKNOWLEDGE, 1, 2, qp))
                .toList();
        for (int i = 0; i < 3; i++) {
            (i < held ? other : port).addUrgent(packets.get(i));
            (i < held ? other : port).addSource(sources.get(i));
        }

        port.takeBack(other);
        port.addUrgent(packets.get(3));
        port.addSource(sources.get(3));

        assertThat(other.isEmpty()).isTrue();
        assertThat(drain(port::pollUrgent)).isEqualTo(packets);
        assertThat(drain(port::pollSource)).isEqualTo(sources);
        assertThat(port.isEmpty()).isTrue();
    }

    private static <T> List<T> drain(Supplier<T> poll) {
        return Stream.generate(poll).takeWhile(Objects::nonNull).toList();
    }
}
