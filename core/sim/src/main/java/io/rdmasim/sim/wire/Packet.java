package io.rdmasim.sim.wire;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.engine.Digest;
import org.jspecify.annotations.Nullable;

/** An InfiniBand or RoCE packet. Fields of headers that it lacks stay 0. */
public final class Packet extends SwitchedPacket {
    public static final int DEFAULT_PKEY = 0xffff;
    public static final int GSI_QKEY = 0x8001_0000;
    public static final int MANAGEMENT_LANE = 15;

    public static final int LRH_BYTES = 8;
    public static final int BTH_BYTES = 12;
    public static final int ICRC_BYTES = 4;
    static final int VCRC_BYTES = 2;

    /** The operands of an atomic. A response carries the old value as {@code data}. */
    public record Atomic(long data, long compare) {}

    public final Opcode opcode;
    public final int slid;
    public final int destQp;
    public @Nullable GlobalRoute global;
    public Payload payload = Payload.EMPTY;
    public int serviceLevel;

    public int psn;
    public int pkey = DEFAULT_PKEY;
    public boolean ackRequest;
    public boolean solicited;

    /** MigReq: the sender has no alternate path in reserve. */
    public boolean migrated = true;

    public int qkey;
    public int sourceQp;
    public long remoteAddress;
    public int rkey;
    public int dmaLength;
    public int syndrome;
    public int msn;

    /** Immediate data, or the key to invalidate. */
    public int immediate;

    public @Nullable Atomic atomic;

    /** The Identification field of the IPv4 header. */
    public int ipId;

    /** The ECN field of a RoCE v2 packet's IP header: 0, or one of the values of {@link TrafficClass}. */
    public int ecn;

    public Packet(Opcode opcode, int slid, int dlid, int destQp) {
        super(dlid);
        this.opcode = opcode;
        this.slid = slid;
        this.destQp = destQp;
    }

    /** Wraps a MAD in a UD packet, addressed to QP 0 for subnet management and otherwise to QP 1. */
    public static Packet carrying(Mad mad, int slid, int dlid) {
        int qp = mad.isSmp() ? Qpn.SMI : Qpn.GSI;
        Packet packet = new Packet(Opcode.UD_SEND_ONLY, slid, dlid, qp);
        packet.sourceQp = qp;
        packet.lane = mad.isSmp() ? MANAGEMENT_LANE : 0;
        packet.qkey = mad.isSmp() ? 0 : GSI_QKEY;
        packet.payload = mad.payload();
        return packet;
    }

    public boolean isMad() {
        return destQp <= Qpn.GSI && opcode.hasDeth() && payload.length() == Mad.BYTES;
    }

    @Override
    public boolean isSmp() {
        return destQp == Qpn.SMI && isMad();
    }

    public boolean isRoce() {
        return global != null && global.isEthernet();
    }

    public boolean isMulticast() {
        return global != null && global.destination().isMulticast();
    }

    /** Returns the global route. The packet must have one, as every RoCE packet does. */
    public GlobalRoute route() {
        return requireNonNull(global);
    }

    /** Returns the length on the link. The result is cached, so set the payload and any global route first. */
    @Override
    public int wireLength() {
        if (wireLength == 0) {
            int inner = transportBytes() + (global == null ? 0 : global.headerBytes());
            wireLength = isRoce() ? Ethernet.wireLength(inner) : LRH_BYTES + inner + VCRC_BYTES;
        }
        return wireLength;
    }

    /** Returns the length from the start of the BTH to the end of the ICRC. */
    int transportBytes() {
        return BTH_BYTES + opcode.extensionBytes() + ((payload.length() + 3) & ~3) + ICRC_BYTES;
    }

    /** Call it only once the packet has been sent, because the result is kept. */
    @Override
    public long routingFingerprint() {
        if (!summarised) {
            summarise();
        }
        return routing;
    }

    /** Tells whether a packet that has been sent has the default P_Key and service level, and is not for QP 0. */
    public boolean hasDefaultClass() {
        if (!summarised) {
            summarise();
        }
        return defaultClass;
    }

    private void summarise() {
        routing = Digest.fold(
                (((long) slid << 48) | ((long) dlid << 32) | destQp) ^ (destinationMac << 24),
                pair(opcode.code(), psn));
        defaultClass = pkey == DEFAULT_PKEY && serviceLevel == 0 && destQp != Qpn.SMI;
        // An Ethernet switch may replace the MAC address.
        summarised = !isRoce();
    }

    @Override
    public long fingerprint() {
        // The sender takes the fingerprint, so this is when the headers are complete and still in the cache.
        summarise();
        long folded = Digest.fold(routing, remoteAddress);
        folded = Digest.fold(folded, pair(qkey, sourceQp));
        folded = Digest.fold(folded, pair(rkey, dmaLength));
        folded = Digest.fold(folded, pair((syndrome << 24) | msn, immediate));
        if (global != null) {
            int label = ecn << 28 | global.trafficClass() << 20 | global.flowLabel();
            folded = Digest.fold(Digest.fold(folded, global.flowHash()), pair(label, global.hopLimit()));
        }
        if (atomic != null) {
            folded = Digest.fold(Digest.fold(folded, atomic.data), atomic.compare);
        }
        return payload.foldInto(Digest.fold(
                folded,
                pair(serviceLevel << 16 | pkey, (ackRequest ? 1 : 0) | (solicited ? 2 : 0) | (migrated ? 4 : 0))));
    }

    @Override
    public byte[] encode() {
        return PacketEncoder.encode(this);
    }

    @Override
    public Packet copy() {
        Packet copy = new Packet(opcode, slid, dlid, destQp);
        copy.sourceMac = sourceMac;
        copy.destinationMac = destinationMac;
        copy.global = global;
        // A directed-route SMP changes its own bytes at each hop.
        copy.payload = isSmp() ? Payload.wrap(payload.toArray()) : payload;
        copy.serviceLevel = serviceLevel;
        copy.lane = lane;
        copy.psn = psn;
        copy.pkey = pkey;
        copy.ackRequest = ackRequest;
        copy.solicited = solicited;
        copy.migrated = migrated;
        copy.qkey = qkey;
        copy.sourceQp = sourceQp;
        copy.remoteAddress = remoteAddress;
        copy.rkey = rkey;
        copy.dmaLength = dmaLength;
        copy.syndrome = syndrome;
        copy.msn = msn;
        copy.immediate = immediate;
        copy.atomic = atomic;
        copy.ipId = ipId;
        copy.ecn = ecn;
        copy.hops = hops;
        return copy;
    }

    @Override
    public boolean isEndToEnd() {
        return true;
    }

    private static long pair(int high, int low) {
        return ((long) high << 32) | Integer.toUnsignedLong(low);
    }
}
