package io.rdmasim.sim.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class RandomStreamsTest {
    @Test
    void aStreamInAnArrayGivesTheNumbersOfOneInAnObject() {
        RandomGenerator object = RandomStreams.of(7, 3, "cost");
        long[] states = {0, RandomStreams.seedOf(7, 3, "cost")};

        for (int draw = 0; draw < 1000; draw++) {
            assertThat(RandomStreams.nextDouble(states, 1)).isEqualTo(object.nextDouble());
        }
    }
}
