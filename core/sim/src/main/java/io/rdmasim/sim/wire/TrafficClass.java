package io.rdmasim.sim.wire;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The byte that IPv4 calls the type of service: a DSCP in its upper six bits, and the ECN field in the lower two. */
public final class TrafficClass {
    public static final int MAX = 0xff;

    /** How many priorities Ethernet has. */
    public static final int PRIORITIES = 8;

    /** Every priority, as a set with one bit for each. */
    public static final int ALL_PRIORITIES = (1 << PRIORITIES) - 1;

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

    /** Returns the lowest traffic class of a priority. */
    public static int firstOf(int priority) {
        return of(priority * PRIORITIES, 0);
    }

    /** Returns the priority of a route's packets. There are no VLAN tags, so all but RoCE v2 has priority 0. */
    public static int priority(@Nullable GlobalRoute route) {
        return route != null && route.isRoceV2() ? priority(route.trafficClass()) : 0;
    }

    public static int priority(Frame frame) {
        return frame instanceof Packet packet ? priority(packet.global) : 0;
    }

    /** Returns a set of priorities with one bit for each, as a pause frame holds it. */
    public static int setOf(List<Integer> priorities) {
        return priorities.stream().mapToInt(priority -> 1 << priority).reduce(0, (one, other) -> one | other);
    }

    public static IntStream prioritiesIn(int set) {
        return IntStream.range(0, PRIORITIES).filter(priority -> (set >> priority & 1) == 1);
    }

    /** Writes a set of priorities as in {@code 3,4}. */
    public static String describe(int set) {
        return prioritiesIn(set).mapToObj(String::valueOf).collect(Collectors.joining(","));
    }
}
