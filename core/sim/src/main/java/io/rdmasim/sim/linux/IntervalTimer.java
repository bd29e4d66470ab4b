package io.rdmasim.sim.linux;

import static io.rdmasim.sim.linux.Errnos.EFAULT;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import java.nio.ByteBuffer;

/** A timer that a program sets with a first expiry and an interval: that of setitimer, timer_create or timerfd. */
public final class IntervalTimer {
    private static final int TIMER_ABSTIME = 1;

    private final Clock clock;
    private final Timer timer;
    private final Runnable onExpiry;
    private long interval;

    public IntervalTimer(Clock clock, Runnable onExpiry) {
        this.clock = clock;
        this.onExpiry = onExpiry;
        timer = clock.timer(this::expire);
    }

    /** Sets the timer. A delay of 0 stops it, and an interval of 0 makes it expire once. */
    public void set(long delay, long every) {
        interval = every;
        if (delay == 0) {
            timer.cancel();
        } else {
            timer.arm(delay);
        }
    }

    /** Handles timer_settime and timerfd_settime, whose last three arguments are the same. */
    public void set(Call call, int clockId) {
        UserMemory memory = call.memory();
        require(call.arg(2) != 0, EFAULT);
        long every = Timespec.duration(memory, call.arg(2));
        long value = call.arg(2) + Timespec.BYTES;
        long delay = Timespec.duration(memory, value);
        if (delay != 0 && (call.intArg(1) & TIMER_ABSTIME) != 0) {
            delay = Math.max(1, Timespec.instant(memory, value, clockId) - clock.now());
        }
        if (call.arg(3) != 0) {
            memory.write(call.arg(3), setting(Time.NANOSECOND));
        }
        set(delay, every);
    }

    public long remaining() {
        return timer.isArmed() ? timer.deadline() - clock.now() : 0;
    }

    /** Returns the interval and the remaining time, as an itimerspec or an itimerval. */
    public ByteBuffer setting(long unit) {
        ByteBuffer struct = UserMemory.newStruct(2 * Timespec.BYTES);
        Timespec.put(struct, interval, unit);
        return Timespec.put(struct, remaining(), unit);
    }

    private void expire() {
        set(interval, interval);
        onExpiry.run();
    }
}
