package io.rdmasim.sim.wire;

/** Local identifiers. They travel as plain ints. */
public final class Lid {
    public static final int NONE = 0;
    public static final int MAX_UNICAST = 0xbfff;
    public static final int FIRST_MULTICAST = 0xc000;

    /** Both LIDs of a directed-route SMP. */
    public static final int PERMISSIVE = 0xffff;

    private Lid() {}

    public static boolean isMulticast(int lid) {
        return lid >= FIRST_MULTICAST && lid < PERMISSIVE;
    }
}
