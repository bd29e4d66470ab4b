package io.rdmasim.sim.wire;

/** Partition keys. The top bit marks a full member; the rest names the partition, and 0 names none. */
public final class Pkey {
    public static final int FULL_MEMBER = 0x8000;
    public static final int DEFAULT_PARTITION = 0x7fff;

    /** In one block of a P_Key table. A switch's port has one block. */
    public static final int PER_BLOCK = 32;

    private Pkey() {}

    public static int partitionOf(int pkey) {
        return pkey & ~FULL_MEMBER;
    }

    /** Two limited members cannot talk to each other. */
    public static boolean match(int one, int other) {
        return partitionOf(one) != 0 && partitionOf(one) == partitionOf(other) && ((one | other) & FULL_MEMBER) != 0;
    }
}
