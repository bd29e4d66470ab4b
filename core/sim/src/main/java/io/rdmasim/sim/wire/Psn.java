package io.rdmasim.sim.wire;

/** Arithmetic on 24-bit packet sequence numbers. */
public final class Psn {
    public static final int MASK = 0xff_ffff;

    private Psn() {}

    public static int plus(int psn, long count) {
        return (int) ((psn + count) & MASK);
    }

    /** Returns how far {@code psn} is ahead of {@code base}, modulo 2^24. It is negative if {@code psn} is behind. */
    public static int distance(int psn, int base) {
        return ((psn - base) << 8) >> 8;
    }
}
