package io.rdmasim.sim.wire;

/** Partition keys. The top bit marks a full member; the rest names the partition, and 0 names none. */
public final class Pkey {
    public static final int FULL_MEMBER = 0x8000;
    public static final int DEFAULT_PARTITION = 0x7fff;

    /** The number of P_Keys in one block of a table. A switch port has one block. */
    public static final int PER_BLOCK = 32;

    private Pkey() {}

    public static int partitionOf(int pkey) {
        return pkey & ~FULL_MEMBER;
    }

    /**
     * Tells whether two P_Keys can communicate: they need the same partition, and at least one full member (pkey_match
     * in Linux's rxe).
     */
    public static boolean match(int one, int other) {
        return partitionOf(one) != 0 && partitionOf(one) == partitionOf(other) && ((one | other) & FULL_MEMBER) != 0;
    }
}
