package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** ibv_ah_attr: the way from a local port to a remote one. */
public final class AhAttributes {
    private static final int USUAL_HOP_LIMIT = 64;

    private final int port;
    private final int lid;
    private final @Nullable Gid gid;
    private final int gidIndex;
    private final int hopLimit;
    private final int flowLabel;
    private final int trafficClass;
    private final int serviceLevel;
    private final int pathBits;
    private final double staticRateGbps;

    private AhAttributes(
            int port,
            int lid,
            @Nullable Gid gid,
            int gidIndex,
            int hopLimit,
            int flowLabel,
            int trafficClass,
            int serviceLevel,
            int pathBits,
            double staticRateGbps) {
        this.port = port;
        this.lid = lid;
        this.gid = gid;
        this.gidIndex = gidIndex;
        this.hopLimit = hopLimit;
        this.flowLabel = flowLabel;
        this.trafficClass = trafficClass;
        this.serviceLevel = serviceLevel;
        this.pathBits = pathBits;
        this.staticRateGbps = staticRateGbps;
    }

    /** A path to a LID, without a GRH. Only InfiniBand allows that. */
    public static AhAttributes local(int port, int lid) {
        return new AhAttributes(port, lid, null, 0, 0, 0, 0, 0, 0, 0);
    }

    /** To {@code gid}, from the local entry {@code gidIndex}, with a hop limit of 64. Ethernet ignores the LID. */
    public static AhAttributes global(int port, int lid, Gid gid, int gidIndex) {
        return new AhAttributes(port, lid, gid, gidIndex, USUAL_HOP_LIMIT, 0, 0, 0, 0, 0);
    }

    /** Gives the GRH another hop limit, from 0 to 255. On RoCE v2 it is the IP header's TTL. */
    public AhAttributes withHopLimit(int hops) {
        return new AhAttributes(
                port, lid, gid, gidIndex, hops, flowLabel, trafficClass, serviceLevel, pathBits, staticRateGbps);
    }

    /** On RoCE v2 the label sets the UDP source port, and so which of several equal routes is taken. */
    public AhAttributes withFlowLabel(int label) {
        return new AhAttributes(
                port, lid, gid, gidIndex, hopLimit, label, trafficClass, serviceLevel, pathBits, staticRateGbps);
    }

    /** Gives the GRH a traffic class, from 0 to 255. On RoCE v2 it is the IP header's type of service: its upper six bits are the DSCP, and its upper three the priority. */
    public AhAttributes withTrafficClass(int tclass) {
        return new AhAttributes(
                port, lid, gid, gidIndex, hopLimit, flowLabel, tclass, serviceLevel, pathBits, staticRateGbps);
    }

    /** On InfiniBand the level chooses the virtual lane of each link. Ethernet ignores it. */
    public AhAttributes withServiceLevel(int level) {
        return new AhAttributes(
                port, lid, gid, gidIndex, hopLimit, flowLabel, trafficClass, level, pathBits, staticRateGbps);
    }

    /** Which of the local port's LIDs to send from, if the subnet has an LMC above 0. */
    public AhAttributes withPathBits(int bits) {
        return new AhAttributes(
                port, lid, gid, gidIndex, hopLimit, flowLabel, trafficClass, serviceLevel, bits, staticRateGbps);
    }

    /**
     * static_rate, as nominal Gb/s: 25 for IBV_RATE_25_GBPS. The sender spaces its packets so that it uses no more, which keeps it from flooding a slower link on the way. 0, the default, is the port's own rate.
     */
    public AhAttributes withStaticRate(double gbps) {
        return new AhAttributes(
                port, lid, gid, gidIndex, hopLimit, flowLabel, trafficClass, serviceLevel, pathBits, gbps);
    }

    /** The local port, counted from 1. */
    public int port() {
        return port;
    }

    /** The destination's LID. */
    public int lid() {
        return lid;
    }

    /** The destination's GID, or null for a path without a GRH. */
    public @Nullable Gid gid() {
        return gid;
    }

    /** The entry of the local GID table that is the source address. */
    public int gidIndex() {
        return gidIndex;
    }

    /** The GRH's hop limit, or 0 for a path without a GRH. */
    public int hopLimit() {
        return hopLimit;
    }

    /** The GRH's flow label, which has 20 bits. */
    public int flowLabel() {
        return flowLabel;
    }

    /** The GRH's traffic class, from 0 to 255. */
    public int trafficClass() {
        return trafficClass;
    }

    /** The service level, from 0 to 15. */
    public int serviceLevel() {
        return serviceLevel;
    }

    /** The low bits of the source LID. */
    public int pathBits() {
        return pathBits;
    }

    /** The static rate in nominal Gb/s, or 0 for the port's own rate. */
    public double staticRate() {
        return staticRateGbps;
    }
}
