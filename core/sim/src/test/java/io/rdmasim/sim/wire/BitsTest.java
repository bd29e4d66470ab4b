package io.rdmasim.sim.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BitsTest {
    @Property(tries = 2000, seed = "1")
    void aFieldAnywhereInAnArrayOfAnyLengthMatchesArithmeticOnTheWhole(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] bytes = new byte[random.nextInt(1, 20)];
        random.nextBytes(bytes);
        int width = random.nextInt(1, Math.min(Bits.WIDEST, 8 * bytes.length) + 1);
        int first = random.nextInt(8 * bytes.length - width + 1);
        int below = 8 * bytes.length - first - width;
        BigInteger before = new BigInteger(1, bytes);
        BigInteger ones = BigInteger.ONE.shiftLeft(width).subtract(BigInteger.ONE);
        assertThat(Bits.get(bytes, first, width))
                .isEqualTo(before.shiftRight(below).and(ones).longValue());

        long value = random.nextLong();
        Bits.set(bytes, first, width, value);
        assertThat(new BigInteger(1, bytes))
                .isEqualTo(before.andNot(ones.shiftLeft(below))
                        .or(BigInteger.valueOf(value).and(ones).shiftLeft(below)));
    }

    @Test
    void aFieldThatEndsBeyondTheArrayIsRefused() {
        assertThatThrownBy(() -> Bits.get(new byte[12], 90, 7)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> Bits.set(new byte[3], 16, 9, 0)).isInstanceOf(IndexOutOfBoundsException.class);
    }
}
