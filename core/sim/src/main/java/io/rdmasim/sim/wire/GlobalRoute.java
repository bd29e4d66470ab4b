package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.sim.engine.Digest;

/**
 * A GRH, or on RoCE v2 the IP and UDP headers that replace it. The packets of one path share one instance.
 *
 * @param trafficClass the class as the sender set it; on RoCE v2 {@link Packet#ecn} replaces its two lowest bits
 * @param hopLimit the hop limit as the sender set it
 * @param udpPort the UDP source port on RoCE v2, otherwise 0
 */
public record GlobalRoute(
        GidEntry.Type type, Gid source, Gid destination, int flowLabel, int trafficClass, int hopLimit, int udpPort) {
    public static final int MAX_FLOW_LABEL = 0xf_ffff;

    /** A GRH's size, which a datagram's receive buffer always leaves free. */
    public static final int GRH_BYTES = 40;

    private static final int FIRST_UDP_PORT = 0xc000;
    private static final int GOLDEN_RATIO = 0x61c8_8647;

    /**
     * Returns this route with a connection's UDP source port, derived from the flow label or else from both QPNs
     * (rdma_get_udp_sport).
     */
    public GlobalRoute between(int localQpn, int remoteQpn) {
        long product = (long) localQpn * remoteQpn;
        product ^= product >>> 20;
        int label = flowLabel != 0 ? flowLabel : (int) (product ^ (product >>> 40)) & MAX_FLOW_LABEL;
        return withUdpPort((label & 0x3fff) ^ (label >>> 14));
    }

    /** Returns this route with a datagram's UDP source port, which is a hash of the sender's QPN (rxe_qp_init_req). */
    public GlobalRoute from(int localQpn) {
        return withUdpPort((localQpn * GOLDEN_RATIO) >>> 18);
    }

    /** The way back to the sender. */
    public GlobalRoute reversed() {
        return new GlobalRoute(type, destination, source, flowLabel, trafficClass, hopLimit, udpPort);
    }

    public GlobalRoute inClass(int otherClass) {
        return new GlobalRoute(type, source, destination, flowLabel, otherClass, hopLimit, udpPort);
    }

    public boolean isEthernet() {
        return type != GidEntry.Type.IB;
    }

    public boolean isRoceV2() {
        return type == GidEntry.Type.ROCE_V2;
    }

    public boolean isIpv4() {
        return type == GidEntry.Type.ROCE_V2 && destination.isIpv4();
    }

    /** The bytes between the link's header and the BTH. */
    int headerBytes() {
        return type != GidEntry.Type.ROCE_V2 ? GRH_BYTES : (isIpv4() ? Ip.V4_BYTES : GRH_BYTES) + Ip.UDP_BYTES;
    }

    /** Returns the hash by which ECMP chooses a path. It covers both addresses and the UDP source port. */
    public long flowHash() {
        long hash = Digest.fold(Digest.fold(source.prefix(), source.guid()), udpPort);
        return Digest.fold(Digest.fold(hash, destination.prefix()), destination.guid());
    }

    private GlobalRoute withUdpPort(int hash) {
        return type == GidEntry.Type.ROCE_V2
                ? new GlobalRoute(type, source, destination, flowLabel, trafficClass, hopLimit, FIRST_UDP_PORT | hash)
                : this;
    }
}
