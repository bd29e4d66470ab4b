package io.rdmasim.local;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Threads that share out the tasks of one round at a time. The caller's thread is one of them, and takes every task that
 * no helper has begun. So a helper that is slow to wake, as when the compiler has its core, delays nothing.
 */
final class WorkerPool implements AutoCloseable {
    /** How long a thread spins before it sleeps. Waking it takes about as long. */
    private static final long SPIN_NANOS = 50_000;

    /** The tasks of one round. */
    private static final class Round {
        final Thread caller = Thread.currentThread();
        final IntConsumer task;
        final AtomicIntegerArray begun;
        final AtomicInteger unfinished;
        volatile @Nullable Throwable failure;

        Round(int count, IntConsumer task) {
            this.task = task;
            begun = new AtomicIntegerArray(count);
            unfinished = new AtomicInteger(count);
        }

        /** Each thread begins with the task of its own number, so that a task's data stays in one core's cache. */
        void work(int thread) {
            for (int i = 0; i < begun.length(); i++) {
                int index = (thread + i) % begun.length();
                if (begun.compareAndSet(index, 0, 1)) {
                    run(index);
                }
            }
        }

        private void run(int index) {
            try {
                task.accept(index);
            } catch (RuntimeException | Error e) {
                failure = e;
            }
            if (unfinished.decrementAndGet() == 0) {
                LockSupport.unpark(caller);
            }
        }
    }

    private final int threads;
    private final List<Thread> helpers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Round current;
    private volatile boolean closed;

    /** The helpers start when they are first needed. */
    WorkerPool(int threads) {
        this.threads = threads;
    }

    /** Runs tasks 0 to {@code count} - 1 and waits for them. */
    void run(int count, IntConsumer task) {
        Round round = new Round(count, task);
        current = round;
        while (helpers.size() < threads - 1) {
            int number = helpers.size() + 1;
            Thread helper = new Thread(() -> help(number), "shard-runner-" + number);
            helper.setDaemon(true);
            helpers.add(helper);
            helper.start();
        }
        helpers.forEach(LockSupport::unpark);
        round.work(0);
        await(() -> round.unfinished.get() == 0 || closed);
        Throwable thrown = closed ? new CancellationException("the run was given up") : round.failure;
        if (thrown instanceof Error error) {
            throw error;
        }
        if (thrown != null) {
            throw (RuntimeException) thrown;
        }
    }

    /** Any thread may call this, also while a task hangs. */
    @Override
    public void close() {
        closed = true;
        Round last = current;
        if (last != null) {
            LockSupport.unpark(last.caller);
        }
        helpers.forEach(LockSupport::unpark);
    }

    private void help(int number) {
        while (!closed) {
            Round round = requireNonNull(current);
            round.work(number);
            await(() -> !round.equals(current) || closed);
        }
    }

    /** An interrupt is kept for later, since it would turn the sleep into spinning. */
    private static void await(BooleanSupplier condition) {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start < SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                interrupted |= Thread.interrupted();
                LockSupport.park();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
