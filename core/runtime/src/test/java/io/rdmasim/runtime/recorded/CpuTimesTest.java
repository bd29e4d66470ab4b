package io.rdmasim.runtime.recorded;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.proto.Turns;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CpuTimesTest {
    private final CpuTimes times = new CpuTimes();

    @Test
    void theCriticalPathIsTheLongestTurnOfEachStage() {
        add(0, List.of(0L, 1L, 5L), 3, 1, 2);
        add(1, List.of(0L, 1L), 1, 4);

        assertThat(times.seconds()).isEqualTo(11);
        assertThat(times.secondsOf(1)).isEqualTo(5);
        assertThat(times.criticalPathSeconds()).isEqualTo(3 + 4 + 2);
    }

    @Test
    void turnsThatATakeoverRepeatsCountOnce() {
        add(0, List.of(0L, 1L), 1, 1);
        add(0, List.of(0L, 1L, 2L), 7, 7, 2);

        assertThat(times.seconds()).isEqualTo(4);
        assertThat(times.criticalPathSeconds()).isEqualTo(4);
    }

    private void add(int shard, List<Long> stages, long... seconds) {
        times.add(Turns.newBuilder()
                .setShard(shard)
                .addAllStages(stages)
                .addAllCpuNanos(Arrays.stream(seconds)
                        .mapToObj(TimeUnit.SECONDS::toNanos)
                        .toList())
                .build());
    }
}
