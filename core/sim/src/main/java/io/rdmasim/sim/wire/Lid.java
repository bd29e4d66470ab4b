package io.rdmasim.sim.wire;

/** Local identifiers. They travel as plain ints. */
public final class Lid {
    public static final int NONE = 0;
    public static final int MAX_UNICAST = 0xbfff;
    /** Both LIDs of a directed-route SMP. */
    public static final int PERMISSIVE = 0xffff;

    private Lid() {}
}
