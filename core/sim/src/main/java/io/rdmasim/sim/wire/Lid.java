package io.rdmasim.sim.wire;

/** Constants for local identifiers (LIDs), which are held in plain ints. */
public final class Lid {
    public static final int NONE = 0;
    public static final int MAX_UNICAST = 0xbfff;
    public static final int FIRST_MULTICAST = 0xc000;

    /** The permissive LID, which a directed-route SMP has as both source and destination. */
    public static final int PERMISSIVE = 0xffff;

    private Lid() {}

    public static boolean isMulticast(int lid) {
        return lid >= FIRST_MULTICAST && lid < PERMISSIVE;
    }
}
