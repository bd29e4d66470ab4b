package io.rdmasim.sim.host.os;

import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.EmbeddedTimer;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.observe.AppWatch;
import java.util.ArrayDeque;

/** The one thread of a Java app or a driver. It runs callbacks in turn and is busy for as long as their calls cost. */
public final class AppThread extends EmbeddedTimer implements Caller {
    /** More empty polls or callbacks than this at one simulated instant are taken for an endless loop. */
    private static final int MAX_SPINS = 1_000_000;

    private final Cpu cpu;
    private final AppWatch watch;
    private final int node;
    private final String hostName;
    private final String app;
    private final ArrayDeque<Runnable> ready = new ArrayDeque<>();
    private long busyUntil = -1;
    private long busySince;
    private boolean running;
    private boolean paused;
    private long spinningAt = -1;
    private int spins;

    /** Creates a thread that runs until {@code clock} is stopped. */
    public AppThread(Clock clock, Cpu cpu, Node host, String app) {
        super(clock);
        this.cpu = cpu;
        node = host.id();
        hostName = host.topology().machineName(host.id());
        this.app = app;
        watch = host.recorder().observer().apps();
    }

    @Override
    public void post(Runnable callback) {
        ready.add(callback);
        wake();
    }

    @Override
    public void postAwake(Runnable callback) {
        ready.add(callback);
        if (!running && !paused) {
            armTimer(freeAt() - clock.now());
        }
    }

    public void setPaused(boolean frozen) {
        paused = frozen;
        if (paused) {
            cancelTimer();
        } else if (!ready.isEmpty()) {
            wake();
        }
    }

    @Override
    public long timeFor(Cost cost) {
        return cpu.time(cost);
    }

    @Override
    public boolean isPaused() {
        return paused;
    }

    @Override
    public long busySince() {
        return !paused && busyUntil >= clock.now() ? busySince : Time.NEVER;
    }

    @Override
    public void charge(Cost cost) {
        occupy(cpu.time(cost));
    }

    public void busy(long duration, Runnable next) {
        if (duration < 0) {
            throw new IllegalArgumentException("a process cannot be busy for " + duration + " ps");
        }
        occupy(duration);
        ready.addFirst(next);
        cancelTimer();
        wake();
    }

    public AppTimer newTimer(Runnable onExpiry) {
        return new ThreadTimer(onExpiry);
    }

    @Override
    public void spin(String what) {
        spins = spinningAt == clock.now() ? spins + 1 : 1;
        spinningAt = clock.now();
        if (spins > MAX_SPINS) {
            throw new IllegalStateException("an endless loop: " + what + " a million times at one instant."
                    + " Simulated time passes only between callbacks, so return and wait for an event or a timer");
        }
    }

    /** Returns the time at which the thread will have finished the calls made so far. */
    public long freeAt() {
        return Math.max(busyUntil, clock.now());
    }

    /**
     * Keeps the thread busy for longer. It counts from now if the thread is idle, as when a test calls outside a
     * callback.
     */
    public void occupy(long duration) {
        busyUntil = Time.plus(freeAt(), duration);
    }

    private void wake() {
        if (!running && !paused && !isTimerArmed()) {
            long now = clock.now();
            armTimer(busyUntil >= now ? busyUntil - now : cpu.time(Cost.WAKE_UP));
        }
    }

    @Override
    protected void timerExpired() {
        AppWatch.Call call = new AppWatch.Call(node, hostName, app, clock.now());
        running = true;
        busySince = busyUntil < clock.now() ? clock.now() : busySince;
        busyUntil = clock.now() + cpu.time(Cost.CALLBACK);
        watch.enter(call);
        try {
            spin("a callback that takes no time has run");
            ready.remove().run();
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (Throwable thrown) {
            watch.failed(new AppWatch.Failure(call, thrown));
            clock.stop();
        } finally {
            watch.leave();
        }
        running = false;
        if (!ready.isEmpty()) {
            armTimer(busyUntil - clock.now());
        }
    }

    /** A timer whose callback is queued on the thread. The app can cancel it until the callback runs. */
    private final class ThreadTimer extends EmbeddedTimer implements AppTimer, Runnable {
        private final Runnable onExpiry;
        private boolean expired;

        ThreadTimer(Runnable onExpiry) {
            super(AppThread.this.clock);
            this.onExpiry = onExpiry;
        }

        @Override
        public void arm(long delay) {
            expired = false;
            armTimer(delay);
        }

        @Override
        public void cancel() {
            expired = false;
            cancelTimer();
        }

        @Override
        public void run() {
            if (expired) {
                expired = false;
                onExpiry.run();
            }
        }

        @Override
        protected void timerExpired() {
            expired = true;
            post(this);
        }
    }
}
