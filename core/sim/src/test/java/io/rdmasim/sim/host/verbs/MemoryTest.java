package io.rdmasim.sim.host.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.wire.Payload;
import java.util.Arrays;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MemoryTest {
    private static final int SIZE = 300;

    @Property(tries = 200, seed = "1")
    void behavesAsAnArray(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SparseMemory memory = new SparseMemory();
        byte[] plain = new byte[SIZE];
        for (int step = 0; step < 40; step++) {
            int offset = random.nextInt(SIZE);
            byte[] bytes = new byte[random.nextInt(Math.min(60, SIZE - offset) + 1)];
            random.nextBytes(bytes);
            Payload payload = random.nextBoolean()
                    ? Payload.wrap(bytes)
                    : Payload.pattern(random.nextInt(3), offset, bytes.length);
            memory.write(offset, payload);
            payload.copyTo(plain, offset);

            int from = random.nextInt(SIZE);
            int length = random.nextInt(SIZE - from + 1);
            assertThat(memory.read(from, length).toArray()).isEqualTo(Arrays.copyOfRange(plain, from, from + length));
        }
    }

    @Test
    void aPatternCheckFindsAGapAMisplacedStretchAndAWrongByte() {
        SparseMemory memory = new SparseMemory();
        memory.write(0, Payload.pattern(7, 0, 100));
        memory.write(200, Payload.pattern(7, 200, 100));
        assertThat(memory.holds(7, SIZE)).isFalse();
        memory.write(100, Payload.pattern(7, 0, 100));
        assertThat(memory.holds(7, SIZE)).isFalse();
        memory.write(100, Payload.wrap(Payload.pattern(7, 100, 100).toArray()));
        assertThat(memory.holds(7, SIZE)).isTrue();
        memory.write(150, Payload.wrap(new byte[] {(byte) ~memory.read(150, 1).toArray()[0]}));
        assertThat(memory.holds(7, SIZE)).isFalse();
    }
}
