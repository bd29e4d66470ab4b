package io.rdmasim.runtime;

import io.rdmasim.sim.observe.AppWatch;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Ends a run in which an app never returns from a callback. The run executes on another thread while the caller watches
 * it. The watchdog depends on the wall clock, so it may only end a run and never alter one.
 */
public final class Watchdog {
    /** The system property that holds the seconds that one callback may take. 0 means no limit. */
    public static final String LIMIT_PROPERTY = "rdmasim.callback-limit";

    /**
     * How often the watchdog checks. It counts checks instead of measuring time, so that a garbage collection pause or
     * a suspended machine does not trigger it.
     */
    private static final int CHECKS_PER_SECOND = 10;

    /** Idle threads end by themselves, so there is nothing to close. */
    private static final ExecutorService WORKERS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "simulation");
        thread.setDaemon(true);
        return thread;
    });

    private final long limitSeconds = Long.getLong(LIMIT_PROPERTY, isDebugged() ? 0 : 10);
    private final List<WatchedShard> shards = new CopyOnWriteArrayList<>();

    private volatile boolean abandoned;

    /** The watchdog's state for one shard. */
    static final class WatchedShard {
        private final AppWatch watch;
        private volatile @Nullable Thread thread;
        private AppWatch.@Nullable Call lastSeen;
        private long checks;

        private WatchedShard(AppWatch watch) {
            this.watch = watch;
        }

        /** Records the calling thread as the one that is about to run the shard. */
        void enter() {
            // A volatile write would cost a quiet round more than its event does.
            if (!Thread.currentThread().equals(thread)) {
                thread = Thread.currentThread();
            }
        }
    }

    WatchedShard watch(AppWatch watch) {
        WatchedShard shard = new WatchedShard(watch);
        shards.add(shard);
        return shard;
    }

    /** Runs {@code task} on another thread while watching the shards, and rethrows its failure. */
    public <T> T supervise(Callable<T> task) {
        Future<T> result = WORKERS.submit(task);
        while (true) {
            try {
                return result.get(1000 / CHECKS_PER_SECOND, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                shards.forEach(shard -> check(shard, result));
            } catch (ExecutionException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw e.getCause() instanceof RuntimeException unchecked
                        ? unchecked
                        : new IllegalStateException(e.getCause());
            } catch (InterruptedException e) {
                result.cancel(true);
                Thread.currentThread().interrupt();
                throw new CancellationException("interrupted");
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Two different callbacks may have equal fields.
    private void check(WatchedShard shard, Future<?> run) {
        AppWatch.Call call = shard.watch.running();
        shard.checks = call != null && call == shard.lastSeen ? shard.checks + 1 : 0;
        shard.lastSeen = call;
        Thread thread = shard.thread;
        if (call != null && thread != null && limitSeconds > 0 && shard.checks >= limitSeconds * CHECKS_PER_SECOND) {
            AppFailedException failure = new AppFailedException(
                    call.ofRealProgram()
                            ? AppFailedException.describe(
                                    call,
                                    "the program has made no system call for " + limitSeconds
                                            + " s of real time, so it loops endlessly or blocks in a call on a real file",
                                    new StackTraceElement[0])
                            : AppFailedException.describe(
                                    call,
                                    "a callback has not returned after " + limitSeconds
                                            + " s of real time, so it loops endlessly or blocks",
                                    thread.getStackTrace()));
            if (call.ofRealProgram()) {
                thread.interrupt();
            } else {
                stop(thread);
            }
            awaitEnd(run);
            abandoned = true;
            throw failure;
        }
    }

    /** Throws if the run was abandoned, so that a callback that returns too late causes no further output. */
    void checkNotAbandoned() {
        if (abandoned) {
            throw new CancellationException("the run was given up");
        }
    }

    /** Gives the run two seconds to end after its callback was stopped, so that it can write the events up to then. */
    private static void awaitEnd(Future<?> run) {
        for (int checks = 0; checks < 2 * CHECKS_PER_SECOND && !run.isDone(); checks++) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1) / CHECKS_PER_SECOND);
        }
    }

    /** Stops a thread. Java 20 and later can only interrupt it, so it may keep running until the process ends. */
    @SuppressWarnings({"deprecation", "removal"})
    private static void stop(Thread thread) {
        try {
            thread.stop();
        } catch (UnsupportedOperationException | LinkageError cannot) {
            thread.interrupt();
        }
    }

    private static boolean isDebugged() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .anyMatch(argument -> argument.contains("jdwp"));
    }
}
