package io.rdmasim.sim.ulp.collective;

import java.util.Locale;

/** The collective operations, with nccl-tests' definitions of their size and their bus bandwidth. */
public enum CollectiveOp {
    ALL_REDUCE,
    ALL_GATHER,
    ALL_TO_ALL;

    /** The data are floats, as nccl-tests' are by default. */
    static final int ELEMENT_BYTES = Float.BYTES;

    private static final int BLOCK_ALIGNMENT = 16;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the unit to which a size is rounded down (AllGatherGetCollByteCount and its siblings). */
    public long sizeUnit(int ranks) {
        return this == ALL_REDUCE ? ELEMENT_BYTES : (long) BLOCK_ALIGNMENT * ranks;
    }

    /** Returns the bytes that give the bus bandwidth when they are divided by the operation's time. */
    long busBytes(long size, int ranks) {
        return (this == ALL_REDUCE ? 2 : 1) * size * (ranks - 1) / ranks;
    }
}
