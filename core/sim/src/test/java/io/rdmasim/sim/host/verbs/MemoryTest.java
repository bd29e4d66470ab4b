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
        SparseMemory memory = new SparseMemory(0);
        byte[] plain = new byte[SIZE];
        for (int step = 0; step < 40; step++) {
            int offset = random.nextInt(SIZE);
            byte[] bytes = new byte[random.nextInt(Math.min(60, SIZE - offset) + 1)];
            random.nextBytes(bytes);
            Payload payload = random.nextBoolean()
                    ? Payload.wrap(bytes)
                    : Payload.pattern(random.nextInt(3), offset, bytes.length);
            memory.store(offset, payload);
            payload.copyTo(plain, offset);

            int from = random.nextInt(SIZE);
            int length = random.nextInt(SIZE - from + 1);
            assertThat(memory.load(from, length).toArray()).isEqualTo(Arrays.copyOfRange(plain, from, from + length));
        }
    }

    @Test
    void aPatternCheckFindsAGapAMisplacedStretchAndAWrongByte() {
        SparseMemory memory = new SparseMemory(0);
        memory.store(0, Payload.pattern(7, 0, 100));
        memory.store(200, Payload.pattern(7, 200, 100));
        assertThat(memory.holds(0, SIZE, 7)).isFalse();
        memory.store(100, Payload.pattern(7, 0, 100));
        assertThat(memory.holds(0, SIZE, 7)).isFalse();
        memory.store(100, Payload.wrap(Payload.pattern(7, 100, 100).toArray()));
        assertThat(memory.holds(0, SIZE, 7)).isTrue();
        memory.store(150, Payload.wrap(new byte[] {(byte) ~memory.load(150, 1).toArray()[0]}));
        assertThat(memory.holds(0, SIZE, 7)).isFalse();
    }
}
