package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void doublesUpToItsLimit() {
        Backoff backoff = new Backoff(SECOND, 2, 10 * SECOND, Backoff.Jitter.PROPORTIONAL, 0, 99);
        assertThat(LongStream.of(0, 1, 2, 3, 4, 5000).map(retry -> backoff.waitBefore(retry, 0, random) / SECOND))
                .containsExactly(1L, 2L, 4L, 8L, 10L, 10L);
    }

    @ParameterizedTest
    @CsvSource({"PROPORTIONAL,3.2,4.8", "FULL,0,4", "DECORRELATED,1,6"})
    void jitterFillsItsRange(Backoff.Jitter jitter, double least, double most) {
        Backoff backoff = new Backoff(SECOND, 2, 10 * SECOND, jitter, 0.2, 99);
        double[] waits = LongStream.range(0, 2000)
                .mapToDouble(i -> Time.toSeconds(backoff.waitBefore(2, 2 * SECOND, random)))
                .sorted()
                .toArray();
        assertThat(waits[0]).isBetween(least, least + 0.05);
        assertThat(waits[waits.length - 1]).isBetween(most - 0.05, most);
    }
}
