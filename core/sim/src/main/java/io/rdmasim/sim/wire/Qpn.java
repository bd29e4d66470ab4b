package io.rdmasim.sim.wire;

/** Queue pair numbers. */
public final class Qpn {
    /** Subnet management. */
    public static final int SMI = 0;
    /** General services: the connection manager and the subnet administrator. */
    public static final int GSI = 1;

    public static final int MAX = 0xff_fffe;

    /** Every queue pair that is attached to the group. */
    public static final int MULTICAST = 0xff_ffff;

    private Qpn() {}
}
