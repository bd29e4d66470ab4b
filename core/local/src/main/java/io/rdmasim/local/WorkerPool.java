package io.rdmasim.local;

import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Threads that share out the tasks of one round at a time. The caller's thread is one of them. */
final class WorkerPool implements AutoCloseable {
    private final Phaser gate;
    private final AtomicInteger nextTask = new AtomicInteger();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    // These fields need no lock, because the gate orders every access to them.
    private IntConsumer task = unused -> {};
    private int tasks;

    WorkerPool(int threads) {
        gate = new Phaser(threads);
        for (int i = 1; i < threads; i++) {
            Thread helper = new Thread(this::help, "shard-runner-" + i);
            helper.setDaemon(true);
            helper.start();
        }
    }

    /**
     * Runs tasks 0 to {@code count} - 1 and waits for them. Without {@code shared}, they all run on the caller's
     * thread.
     */
    void run(int count, boolean shared, IntConsumer each) {
        if (!shared || gate.getRegisteredParties() == 1) {
            for (int i = 0; i < count; i++) {
                each.accept(i);
            }
            return;
        }
        task = each;
        tasks = count;
        nextTask.set(0);
        gate.arriveAndAwaitAdvance();
        work();
        Throwable thrown = failure.get();
        if (thrown instanceof Error error) {
            throw error;
        }
        if (thrown != null) {
            throw (RuntimeException) thrown;
        }
    }

    @Override
    public void close() {
        gate.forceTermination();
    }

    private void help() {
        while (gate.arriveAndAwaitAdvance() >= 0) {
            work();
        }
    }

    private void work() {
        try {
            for (int i = nextTask.getAndIncrement(); i < tasks; i = nextTask.getAndIncrement()) {
                task.accept(i);
            }
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
        gate.arriveAndAwaitAdvance();
    }
}
