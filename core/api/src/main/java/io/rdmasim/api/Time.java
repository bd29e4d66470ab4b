package io.rdmasim.api;

/** Simulated time is a {@code long} of picoseconds: it resolves one byte at 400 Gb/s and spans 106 days. */
public final class Time {
    public static final long NANOSECOND = 1_000;
    public static final long MICROSECOND = 1_000 * NANOSECOND;
    public static final long MILLISECOND = 1_000 * MICROSECOND;
    public static final long SECOND = 1_000 * MILLISECOND;
    public static final long NEVER = Long.MAX_VALUE;

    private Time() {}

    /** Converts picoseconds to seconds. */
    public static double toSeconds(long time) {
        return time / (double) SECOND;
    }

    /** Adds two non-negative times, giving {@link #NEVER} where the sum would overflow. */
    public static long plus(long time, long delay) {
        long sum = time + delay;
        return sum < 0 ? NEVER : sum;
    }
}
