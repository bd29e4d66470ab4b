package io.rdmasim.kafka;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs tasks on new daemon threads, so that one that waits for a lost broker delays neither other tasks nor the exit of
 * the process.
 */
final class Background {
    private Background() {}

    static void start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Runs a best-effort task. It waits for at most {@code limit}, and ignores a failure. */
    static void attempt(String name, Duration limit, Runnable task) {
        CompletableFuture.runAsync(task, work -> start(name, work))
                .exceptionally(ignored -> null)
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
