package io.rdmasim.sim.wire;

import java.util.Locale;

/** The names by which a {@code drop} fault chooses packets. */
public enum PacketKind {
    CM_REQ,
    CM_MRA,
    CM_REJ,
    CM_REP,
    CM_RTU,
    CM_DREQ,
    CM_DREP,
    CM_SIDR_REQ,
    CM_SIDR_REP,
    RC_SEND,
    RC_WRITE,
    RC_READ,
    RC_READ_RESPONSE,
    RC_ATOMIC,
    RC_ATOMIC_ACK,
    RC_ACK,
    RC_NAK,
    UC_SEND,
    UC_WRITE,
    UD_SEND,
    SA_PATH,
    SA_MULTICAST,
    SMP,
    /** ARP, and also IPv6 neighbour discovery. */
    ARP,
    /** Any other SA MAD: record queries, subscriptions and reports. */
    SA_OTHER,
    /** A MAD of any other class, such as a query of counters. */
    GMP,
    /** A congestion notification packet. */
    CNP;

    /** Classifies a frame, which must be one that travels between hosts. */
    public static PacketKind of(Frame frame) {
        if (!(frame instanceof Packet packet)) {
            return ARP;
        }
        if (packet.opcode == Opcode.CNP) {
            return CNP;
        }
        return switch (packet.opcode.service()) {
            case RC -> ofReliable(packet);
            case UC -> packet.opcode.isWrite() ? UC_WRITE : UC_SEND;
            case UD -> packet.isMad() ? of(Mad.in(packet)) : UD_SEND;
        };
    }

    private static PacketKind ofReliable(Packet packet) {
        return switch (packet.opcode) {
            case RC_ACKNOWLEDGE -> Syndrome.isAck(packet.syndrome) ? RC_ACK : RC_NAK;
            case RC_ATOMIC_ACKNOWLEDGE -> RC_ATOMIC_ACK;
            case RC_COMPARE_SWAP, RC_FETCH_ADD -> RC_ATOMIC;
            case RC_READ_REQUEST -> RC_READ;
            default -> packet.opcode.isResponse() ? RC_READ_RESPONSE : packet.opcode.isWrite() ? RC_WRITE : RC_SEND;
        };
    }

    private static PacketKind of(Mad mad) {
        if (mad.managementClass() == Mad.CLASS_SA) {
            return mad.attribute() == PathRecord.ATTRIBUTE
                    ? SA_PATH
                    : mad.attribute() == MemberRecord.ATTRIBUTE ? SA_MULTICAST : SA_OTHER;
        }
        if (mad.managementClass() != Mad.CLASS_CM) {
            return mad.isSmp() ? SMP : GMP;
        }
        return switch (mad.attribute()) {
            case CmReq.ATTRIBUTE -> CM_REQ;
            case CmMra.ATTRIBUTE -> CM_MRA;
            case CmRej.ATTRIBUTE -> CM_REJ;
            case CmRep.ATTRIBUTE -> CM_REP;
            case CmRtu.ATTRIBUTE -> CM_RTU;
            case CmDreq.ATTRIBUTE -> CM_DREQ;
            case CmDrep.ATTRIBUTE -> CM_DREP;
            case SidrReq.ATTRIBUTE -> CM_SIDR_REQ;
            case SidrRep.ATTRIBUTE -> CM_SIDR_REP;
            default -> UD_SEND;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replaceFirst("_", ".");
    }
}
