package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterruptionTest {
    @TempDir
    Path dir;

    @Test
    void aRunWaitsForItsPace() throws Exception {
        long startedAt = System.nanoTime();
        try (Interruption interruption = new Interruption(new RunFolder(dir))) {
            interruption.ending(RunListener.of(event -> {}), 4).reached(Time.SECOND);
        }
        assertThat(Duration.ofNanos(System.nanoTime() - startedAt)).isGreaterThanOrEqualTo(Duration.ofMillis(250));
    }

    @Test
    void theSignalEndsALongWaitForThePace() throws Exception {
        long startedAt = System.nanoTime();
        try (Interruption interruption = new Interruption(new RunFolder(dir))) {
            RunListener paced = interruption.ending(RunListener.of(event -> {}), 1);
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(interruption::interrupt);

            assertThatThrownBy(() -> paced.reached(60 * Time.SECOND)).isInstanceOf(CancellationException.class);
        }
        assertThat(Duration.ofNanos(System.nanoTime() - startedAt)).isLessThan(Duration.ofSeconds(30));
    }
}
