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
    RC_SEND,
    RC_WRITE,
    RC_ACK,
    RC_NAK,
    UD_SEND,
    SA_PATH,
    SMP;

    public static PacketKind of(Packet packet) {
        if (packet.isMad()) {
            return of(Mad.in(packet));
        }
        if (packet.opcode.hasAeth()) {
            return Syndrome.isAck(packet.syndrome) ? RC_ACK : RC_NAK;
        }
        return packet.opcode.hasDeth() ? UD_SEND : packet.opcode.isWrite() ? RC_WRITE : RC_SEND;
    }

    private static PacketKind of(Mad mad) {
        if (mad.managementClass() != Mad.CLASS_CM) {
            return mad.isSmp() ? SMP : SA_PATH;
        }
        return switch (mad.attribute()) {
            case CmReq.ATTRIBUTE -> CM_REQ;
            case CmMra.ATTRIBUTE -> CM_MRA;
            case CmRej.ATTRIBUTE -> CM_REJ;
            case CmRep.ATTRIBUTE -> CM_REP;
            case CmRtu.ATTRIBUTE -> CM_RTU;
            case CmDreq.ATTRIBUTE -> CM_DREQ;
            case CmDrep.ATTRIBUTE -> CM_DREP;
            default -> UD_SEND;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }
}
