package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.observe.DropReason;
import org.jspecify.annotations.Nullable;

/** An InfiniBand packet within one subnet. Fields of headers that its opcode lacks stay 0. */
public final class Packet extends Message {
    public static final int DEFAULT_PKEY = 0xffff;
    public static final int GSI_QKEY = 0x8001_0000;
    static final int LRH_BYTES = 8;
    static final int BTH_BYTES = 12;
    static final int ICRC_BYTES = 4;
    static final int VCRC_BYTES = 2;

    public final Opcode opcode;
    public final int slid;
    public final int dlid;
    public final int destQp;
    public Payload payload = Payload.EMPTY;

    public int psn;
    public boolean ackRequest;
    public int qkey;
    public int sourceQp;
    public long remoteAddress;
    public int rkey;
    public int dmaLength;
    public int syndrome;
    public int msn;
    public int immediate;

    /** When it was handed to the link that it is on. */
    public long sentAt;

    /** Set on a packet that a fault has hit. It still crosses the link, and the far end discards it. */
    public @Nullable DropReason doom;

    public Packet(Opcode opcode, int slid, int dlid, int destQp) {
        this.opcode = opcode;
        this.slid = slid;
        this.dlid = dlid;
        this.destQp = destQp;
    }

    /** A MAD in its datagram: to QP 0 for subnet management, otherwise to QP 1. */
    public static Packet carrying(Mad mad, int slid, int dlid) {
        int qp = mad.isSmp() ? Qpn.SMI : Qpn.GSI;
        Packet packet = new Packet(Opcode.UD_SEND_ONLY, slid, dlid, qp);
        packet.sourceQp = qp;
        packet.qkey = mad.isSmp() ? 0 : GSI_QKEY;
        packet.payload = mad.payload();
        return packet;
    }

    public boolean isMad() {
        return destQp <= Qpn.GSI && opcode.hasDeth() && payload.length() == Mad.BYTES;
    }

    /** Whether it travels on VL 15, which needs no active port. */
    public boolean isSmp() {
        return destQp == Qpn.SMI && isMad();
    }

    /** From the LRH to the VCRC. */
    public int wireLength() {
        return LRH_BYTES
                + BTH_BYTES
                + opcode.extensionBytes()
                + ((payload.length() + 3) & ~3)
                + ICRC_BYTES
                + VCRC_BYTES;
    }

    /** Tells packets apart cheaply, for each hop's share of the digest. */
    public long routingFingerprint() {
        return Digest.fold(((long) slid << 48) | ((long) dlid << 32) | destQp, ((long) opcode.code() << 32) | psn);
    }

    /** Covers every field and the payload. */
    public long fingerprint() {
        long folded = Digest.fold(routingFingerprint(), remoteAddress);
        folded = Digest.fold(folded, pair(qkey, sourceQp));
        folded = Digest.fold(folded, pair(rkey, dmaLength));
        folded = Digest.fold(folded, pair((syndrome << 24) | msn, immediate));
        return payload.foldInto(Digest.fold(folded, ackRequest ? 1 : 0));
    }

    private static long pair(int high, int low) {
        return ((long) high << 32) | Integer.toUnsignedLong(low);
    }
}
