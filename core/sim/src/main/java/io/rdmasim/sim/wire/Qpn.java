package io.rdmasim.sim.wire;

/** Queue pair numbers. */
public final class Qpn {
    /** The queue pair for subnet management. */
    public static final int SMI = 0;
    /** The queue pair for general services, such as the connection manager and the subnet administrator. */
    public static final int GSI = 1;

    public static final int MAX = 0xff_fffe;

    /** The destination of a multicast packet, which reaches every queue pair attached to the group. */
    public static final int MULTICAST = 0xff_ffff;

    private Qpn() {}
}
