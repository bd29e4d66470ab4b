package io.rdmasim.sim.wire;

/** Partition keys. The top bit marks a full member; the rest names the partition, and 0 names none. */
public final class Pkey {
    private static final int FULL_MEMBER = 0x8000;

    private Pkey() {}

    /** Two limited members cannot talk to each other. */
    public static boolean match(int one, int other) {
        int partition = one & ~FULL_MEMBER;
        return partition != 0 && partition == (other & ~FULL_MEMBER) && ((one | other) & FULL_MEMBER) != 0;
    }
}
