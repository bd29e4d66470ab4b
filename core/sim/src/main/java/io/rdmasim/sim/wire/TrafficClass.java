package io.rdmasim.sim.wire;

/** The byte that IPv4 calls the type of service: a DSCP in its upper six bits, and the ECN field in the lower two. */
public final class TrafficClass {
    public static final int MAX = 0xff;

    /** How many priorities Ethernet has. */
    public static final int PRIORITIES = 8;

    /** ECT(0): the sender reacts to marks. */
    public static final int ECN_CAPABLE = 2;

    /** CE: a switch has marked the packet. */
    public static final int CONGESTED = 3;

    private TrafficClass() {}

    public static int of(int dscp, int ecn) {
        return dscp << 2 | ecn;
    }

    public static int dscp(int trafficClass) {
        return trafficClass >> 2;
    }

    public static int ecn(int trafficClass) {
        return trafficClass & 3;
    }

    /** Returns DSCP / 8, which is the default map of mlx5 and of most switches that trust the DSCP. */
    public static int priority(int trafficClass) {
        return dscp(trafficClass) / PRIORITIES;
    }

    /** Returns a frame's priority. There are no VLAN tags, so all but RoCE v2 has priority 0. */
    public static int priorityOf(Frame frame) {
        return frame instanceof Packet packet && packet.route().isRoceV2()
                ? priority(packet.route().trafficClass())
                : 0;
    }
}
