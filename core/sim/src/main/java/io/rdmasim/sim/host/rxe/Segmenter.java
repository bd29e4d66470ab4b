package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.SendRequest;
import io.rdmasim.api.SendRequest.Flag;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import org.jspecify.annotations.Nullable;

/** Cuts a connected queue pair's SENDs and WRITEs into packets. */
final class Segmenter {
    private Segmenter() {}

    /** Returns how many packets a message needs. An empty message needs one. */
    static int packetsFor(Qp qp, int length) {
        return Math.max(0, length - 1) / qp.pathMtu() + 1;
    }

    /**
     * Makes the message's packet number {@code index}. Returns null and sets the request's error if an L_Key is
     * invalid.
     */
    static @Nullable Packet cut(Qp qp, SendWqe wqe, int index, int psn) {
        int mtu = qp.pathMtu();
        int left = wqe.length() - index * mtu;
        Payload payload = gather(qp, wqe, index * mtu, Math.min(mtu, left));
        if (payload == null) {
            return null;
        }
        SendRequest request = wqe.request;
        boolean write = request.operation() == SendRequest.Operation.WRITE;
        boolean first = index == 0;
        boolean last = left <= mtu;
        Opcode opcode = last && request.has(Flag.WITH_INVALIDATE)
                ? (first ? Opcode.RC_SEND_ONLY_INVALIDATE : Opcode.RC_SEND_LAST_INVALIDATE)
                : Opcode.request(qp.type(), write, first, last, request.has(Flag.WITH_IMMEDIATE));
        Packet packet = fill(qp.paths().newPacket(opcode, psn), request, payload);
        if (opcode.hasReth()) {
            packet.remoteAddress = wqe.remote().address();
            packet.rkey = wqe.remote().rkey();
            packet.dmaLength = wqe.length();
        }
        return packet;
    }

    /** Reads part of the request's data. Returns null and sets the request's error if an L_Key is invalid. */
    static @Nullable Payload gather(Qp qp, SendWqe wqe, int offset, int length) {
        Payload payload = wqe.gather(qp, offset, length);
        if (payload == null) {
            qp.events().buffersRefused(qp.pd(), wqe.request.buffers(), 0);
            wqe.localError = qp.adapter().has(Quirk.VAGUE_ERRORS) ? WcStatus.LOC_QP_OP_ERR : WcStatus.LOC_PROT_ERR;
        }
        return payload;
    }

    /**
     * Sets the packet's payload, immediate data and solicited bit. Only a packet that completes a receive can solicit
     * an event (init_req_packet in rxe_req.c).
     */
    static Packet fill(Packet packet, SendRequest request, Payload payload) {
        Opcode opcode = packet.opcode;
        packet.payload = payload;
        packet.solicited = request.has(Flag.SOLICITED) && opcode.isLast() && (opcode.isSend() || opcode.hasImmediate());
        if (opcode.hasImmediate() || opcode.hasInvalidate()) {
            packet.immediate = request.word();
        }
        return packet;
    }
}
