package io.rdmasim.sim.host.os;

import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import java.util.ArrayDeque;

/** The one thread of a process. It runs callbacks in turn and is busy for as long as their calls cost. */
public final class AppThread {
    private final Clock clock;
    private final Cpu cpu;
    private final Timer resume;
    private final ArrayDeque<Runnable> ready = new ArrayDeque<>();
    private long busyUntil = -1;
    private boolean running;

    /** Stopping {@code clock} kills the thread. */
    public AppThread(Clock clock, Cpu cpu) {
        this.clock = clock;
        this.cpu = cpu;
        resume = clock.timer(this::runOne);
    }

    public void post(Runnable callback) {
        ready.add(callback);
        if (!running && !resume.isArmed()) {
            long now = clock.now();
            resume.arm(busyUntil >= now ? busyUntil - now : cpu.time(Cost.WAKE_UP));
        }
    }

    public void charge(Cost cost) {
        busyUntil += cpu.time(cost);
    }

    public void busy(long duration, Runnable next) {
        busyUntil = Time.plus(busyUntil, duration);
        ready.addFirst(next);
    }

    public AppTimer newTimer(Runnable onExpiry) {
        return new ThreadTimer(onExpiry);
    }

    private void runOne() {
        running = true;
        busyUntil = clock.now() + cpu.time(Cost.CALLBACK);
        ready.remove().run();
        running = false;
        if (!ready.isEmpty()) {
            resume.arm(busyUntil - clock.now());
        }
    }

    /** Its callback waits its turn, and until then the app can still call it off. */
    private final class ThreadTimer implements AppTimer, Runnable {
        private final Runnable onExpiry;
        private final Timer timer = clock.timer(this::expire);
        private boolean expired;

        ThreadTimer(Runnable onExpiry) {
            this.onExpiry = onExpiry;
        }

        @Override
        public void arm(long delay) {
            expired = false;
            timer.arm(delay);
        }

        @Override
        public void cancel() {
            expired = false;
            timer.cancel();
        }

        @Override
        public void run() {
            if (expired) {
                expired = false;
                onExpiry.run();
            }
        }

        private void expire() {
            expired = true;
            post(this);
        }
    }
}
