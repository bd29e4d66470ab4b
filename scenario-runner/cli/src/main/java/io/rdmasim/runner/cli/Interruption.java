package io.rdmasim.runner.cli;

import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.runner.cluster.ShutdownHooks;
import io.rdmasim.runtime.Pacer;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Samples;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Makes Ctrl-C end a run between two steps, so that its files are closed before the process exits. */
final class Interruption implements AutoCloseable {
    private static final int SECONDS_TO_FINISH = 30;

    /** A run that waits for its pace looks for the signal at least this often. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(100);

    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final Thread hook = new Thread(this::interrupt, "interruption");
    private final RunFolder folder;
    private volatile boolean interrupted;

    Interruption(RunFolder folder) {
        this.folder = folder;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Wraps a listener so that it throws {@link CancellationException} once the signal has come. */
    RunListener ending(RunListener listener) {
        return ending(listener, 0);
    }

    /**
     * Wraps a listener like {@link #ending(RunListener)}, and also holds the run to {@code pace} simulated seconds per
     * second. A pace of 0 sets no limit.
     */
    RunListener ending(RunListener listener, double pace) {
        Pacer pacer = new Pacer(pace);
        return new RunListener() {
            @Override
            public void observed(Observation observation) {
                listener.observed(observation);
            }

            @Override
            public void sampled(Samples samples) {
                listener.sampled(samples);
            }

            @Override
            public void reached(long time) {
                for (Duration wait = pacer.waitFor(time); !wait.isZero() && !interrupted; wait = pacer.waitFor(time)) {
                    LockSupport.parkNanos(Math.min(wait.toNanos(), LONGEST_WAIT.toNanos()));
                }
                if (interrupted) {
                    throw new CancellationException("interrupted");
                }
                listener.reached(time);
            }
        };
    }

    @Override
    public void close() throws IOException {
        try {
            if (interrupted && folder.markInterrupted()) {
                System.err.println("interrupted; what was recorded is kept, but the folder has no summary");
            }
        } finally {
            closed.complete(true);
            ShutdownHooks.remove(hook);
        }
    }

    /** Handles the signal: ends the run, and waits until it has closed its files. */
    void interrupt() {
        interrupted = true;
        closed.completeOnTimeout(false, SECONDS_TO_FINISH, TimeUnit.SECONDS).join();
    }
}
