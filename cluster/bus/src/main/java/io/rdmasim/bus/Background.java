package io.rdmasim.bus;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Work on daemon threads. A new thread inherits the class loader that Kafka's clients need under Quarkus; a pool's may not. */
final class Background {
    private Background() {}

    static void start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** For a task that is worth a try: its failure is ignored, and it is waited for only this long. */
    static void attempt(String name, Duration limit, Runnable task) {
        CompletableFuture.runAsync(task, work -> start(name, work))
                .exceptionally(ignored -> null)
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
