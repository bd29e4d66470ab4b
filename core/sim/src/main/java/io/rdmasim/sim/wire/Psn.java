package io.rdmasim.sim.wire;

/** Arithmetic on 24-bit packet sequence numbers. */
public final class Psn {
    public static final int MASK = 0xff_ffff;

    private Psn() {}

    public static int plus(int psn, long count) {
        return (int) ((psn + count) & MASK);
    }

    /** How far {@code psn} is ahead of {@code base}; negative if it lies in the half of the circle behind. */
    public static int distance(int psn, int base) {
        return ((psn - base) << 8) >> 8;
    }
}
