package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.api.Time;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/**
 * The transport headers of a captured packet. A field is {@link Fields#CUT} if the opcode lacks it or the snap length
 * cut it off.
 *
 * @param key the R_Key, or a datagram's Q_Key
 * @param mad the management datagram that it carries, if any
 */
record RdmaPacket(
        Envelope envelope,
        Opcode opcode,
        int destQp,
        int psn,
        boolean ackRequest,
        int payloadBytes,
        int syndrome,
        long remoteAddress,
        long key,
        long dmaLength,
        @Nullable Management mad) {

    /** Reads a packet from its BTH on. {@code length} runs from there to the end of the ICRC, as it was on the wire. */
    static RdmaPacket read(Envelope envelope, Opcode opcode, Fields bth, int length) {
        Fields extension = bth.from(Packet.BTH_BYTES);
        int destQp = bth.get(5, 3);
        boolean addressed = opcode.hasReth() || opcode.isAtomic();
        int headers = Packet.BTH_BYTES + opcode.extensionBytes();
        return new RdmaPacket(
                envelope,
                opcode,
                destQp,
                bth.get(9, 3),
                bth.bits(8, 7, 1) == 1,
                Math.max(0, length - headers - bth.bits(1, 4, 2) - Packet.ICRC_BYTES),
                opcode.hasAeth() ? extension.get(0, 1) : Fields.CUT,
                addressed ? extension.getLong(0, 8) : Fields.CUT,
                addressed ? extension.getLong(8, 4) : opcode.hasDeth() ? extension.getLong(0, 4) : Fields.CUT,
                opcode.hasReth() ? extension.getLong(12, 4) : Fields.CUT,
                opcode.hasDeth() && destQp <= 1 ? Management.read(bth.from(headers)) : null);
    }

    long number() {
        return envelope.number();
    }

    long nanos() {
        return envelope.nanos();
    }

    Address source() {
        return envelope.source();
    }

    Address destination() {
        return envelope.destination();
    }

    Place place() {
        return new Place("packet", number(), nanos(), source().toString());
    }

    boolean isRead() {
        return opcode == Opcode.RC_READ_REQUEST;
    }

    /** Tells whether this is a NAK of any kind, RNR included. */
    boolean isNak() {
        return syndrome != Fields.CUT && !Syndrome.isAck(syndrome);
    }

    /** Tells whether the snap length took a field that the analysis needs. */
    boolean isCut() {
        return mad != null
                ? mad.cut()
                : (opcode == Opcode.RC_ACKNOWLEDGE && syndrome == Fields.CUT) || (isRead() && dmaLength == Fields.CUT);
    }

    /** Returns the operation of a request, as verbs name it. */
    String operation() {
        return opcode.isSend() ? "SEND" : opcode.isWrite() ? "WRITE" : isRead() ? "READ" : opcodeName();
    }

    /** Returns a short name for the packet, such as REQ, SEND_ONLY or RNR_NAK. */
    String name() {
        if (mad != null) {
            return mad.name();
        }
        if (opcode != Opcode.RC_ACKNOWLEDGE || syndrome == Fields.CUT) {
            return opcodeName();
        }
        return Syndrome.isAck(syndrome) ? "ACK" : Syndrome.isRnrNak(syndrome) ? "RNR_NAK" : "NAK";
    }

    /** Returns the wait that an RNR NAK asks for. */
    long rnrWaitNanos() {
        return Syndrome.rnrWait(syndrome) / Time.NANOSECOND;
    }

    private String opcodeName() {
        return opcode.name().substring("RC_".length());
    }
}
