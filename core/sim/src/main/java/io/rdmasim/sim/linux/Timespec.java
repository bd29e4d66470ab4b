package io.rdmasim.sim.linux;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Time;
import java.nio.ByteBuffer;

/** The program's clocks, and their C structs. Simulated times are in picoseconds, and the program's in nanoseconds. */
public final class Timespec {
    public static final int CLOCK_REALTIME = 0;
    public static final int CLOCK_MONOTONIC = 1;
    public static final int BYTES = 16;

    /** The wall clock reads 2030-01-01 00:00 UTC when a run starts. */
    private static final long REALTIME_START_S = 1_893_456_000;

    /** The monotonic clocks start here, because some programs take a reading below one second for none. */
    private static final long MONOTONIC_START_S = 1000;

    private static final int CLOCK_REALTIME_COARSE = 5;
    private static final int CLOCK_REALTIME_ALARM = 8;
    private static final int CLOCK_TAI = 11;

    private Timespec() {}

    /** Returns the seconds that a clock shows when the run starts. */
    public static long startOf(int clock) {
        return switch (clock) {
            case CLOCK_REALTIME, CLOCK_REALTIME_COARSE, CLOCK_REALTIME_ALARM, CLOCK_TAI -> REALTIME_START_S;
            default -> MONOTONIC_START_S;
        };
    }

    /** Reads a {@code struct timespec} that holds a duration. A null pointer, like a very long time, gives {@code Time.NEVER}. */
    public static long duration(UserMemory memory, long address) {
        return read(memory, address, 0, Time.NANOSECOND);
    }

    /** Reads a {@code struct timeval} in the same way. */
    public static long timeval(UserMemory memory, long address) {
        return read(memory, address, 0, Time.MICROSECOND);
    }

    /** Reads a {@code struct timespec} that holds a reading of a clock, and returns the simulated time, at least 0. */
    public static long instant(UserMemory memory, long address, int clock) {
        return read(memory, address, startOf(clock), Time.NANOSECOND);
    }

    /** Converts a timeout in milliseconds, of which a negative one means none. */
    public static long millis(int timeout) {
        return timeout < 0 ? Time.NEVER : timeout * Time.MILLISECOND;
    }

    /** Appends a duration as seconds and a fraction in {@code unit}: nanoseconds for a timespec, microseconds for a timeval. */
    public static ByteBuffer put(ByteBuffer struct, long duration, long unit) {
        return struct.putLong(duration / Time.SECOND).putLong(duration % Time.SECOND / unit);
    }

    private static long read(UserMemory memory, long address, long startSeconds, long unit) {
        if (address == 0) {
            return Time.NEVER;
        }
        ByteBuffer struct = memory.struct(address, BYTES);
        long seconds = struct.getLong();
        long fraction = struct.getLong();
        require(seconds >= 0 && fraction >= 0 && fraction < Time.SECOND / unit, EINVAL);
        seconds -= startSeconds;
        if (seconds < 0) {
            return 0;
        }
        return seconds >= Time.NEVER / Time.SECOND - 1 ? Time.NEVER : seconds * Time.SECOND + fraction * unit;
    }
}
