package io.rdmasim.sim.observe;

/** How an event names another node: by a LID, which only the record of the whole run can resolve, or else directly. */
public final class Address {
    public static final long NONE = 0;

    private Address() {}

    public static long ofNode(int node) {
        return -1L - node;
    }

    public static boolean isNode(long address) {
        return address < 0;
    }

    public static int node(long address) {
        return (int) (-1 - address);
    }
}
