package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.Access;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** Takes the peer's requests in order: checks each, places its payload, completes receives and acknowledges. */
final class RcResponder {
    /** How a request ends. The fatal ones carry the NAK to send, and the status of the receive that they spoil. */
    private enum Verdict {
        ACCEPTED(Syndrome.ACK, null),
        NOT_READY(Syndrome.ACK, null),
        INVALID_REQUEST(Syndrome.NAK_INVALID_REQUEST, null),
        ACCESS_VIOLATION(Syndrome.NAK_REMOTE_ACCESS, null),
        RECEIVE_TOO_SMALL(Syndrome.NAK_INVALID_REQUEST, WcStatus.LOC_LEN_ERR),
        RECEIVE_NOT_WRITABLE(Syndrome.NAK_REMOTE_OPERATION, WcStatus.LOC_PROT_ERR);

        final int syndrome;
        final @Nullable WcStatus receiveStatus;

        Verdict(int syndrome, @Nullable WcStatus receiveStatus) {
            this.syndrome = syndrome;
            this.receiveStatus = receiveStatus;
        }
    }

    private final Qp qp;
    private int expectedPsn;
    private int msn;
    /** One NAK per gap: the packets that follow it are discarded in silence. */
    private boolean nakSent;

    /** The first packet of the message in progress. */
    private @Nullable Packet first;

    private int received;

    RcResponder(Qp qp) {
        this.qp = qp;
        expectedPsn = qp.get(QpAttr.RQ_PSN) & Psn.MASK;
    }

    void request(Packet packet) {
        int ahead = Psn.distance(packet.psn, expectedPsn);
        if (ahead < 0) {
            qp.adapter().recorder().count(Counter.RC_DUPLICATES);
            if (packet.ackRequest) {
                respond(Psn.plus(expectedPsn, -1), Syndrome.ACK);
            }
        } else if (ahead == 0) {
            conclude(packet, execute(packet));
        } else if (!nakSent) {
            askAgain(Counter.RC_SEQUENCE_NAKS, Syndrome.NAK_SEQUENCE);
        }
    }

    private Verdict execute(Packet packet) {
        Opcode opcode = packet.opcode;
        if (!followsInOrder(opcode) || !fitsMtu(packet)) {
            return Verdict.INVALID_REQUEST;
        }
        if (!opcode.isWrite()) {
            Sge buffer = qp.queues().nextReceive();
            return buffer == null ? Verdict.NOT_READY : placeSend(packet, buffer);
        }
        if (opcode.hasImmediate() && qp.queues().nextReceive() == null) {
            return Verdict.NOT_READY;
        }
        return placeWrite(packet, first == null ? packet : first);
    }

    private boolean followsInOrder(Opcode opcode) {
        return first == null ? opcode.isFirst() : !opcode.isFirst() && opcode.isWrite() == first.opcode.isWrite();
    }

    private boolean fitsMtu(Packet packet) {
        int mtu = qp.get(QpAttr.PATH_MTU);
        return packet.opcode.isLast() ? packet.payload.length() <= mtu : packet.payload.length() == mtu;
    }

    private Verdict placeSend(Packet packet, Sge buffer) {
        int length = packet.payload.length();
        if (length > buffer.length() - received) {
            return Verdict.RECEIVE_TOO_SMALL;
        }
        if (length > 0) {
            Mr region = qp.region(buffer.lkey(), buffer.address(), buffer.length(), Access.LOCAL_WRITE);
            if (region == null) {
                return Verdict.RECEIVE_NOT_WRITABLE;
            }
            region.store(buffer.address() + received, packet.payload);
        }
        return Verdict.ACCEPTED;
    }

    private Verdict placeWrite(Packet packet, Packet header) {
        int left = header.dmaLength - received - packet.payload.length();
        if ((qp.get(QpAttr.ACCESS_FLAGS) & Access.REMOTE_WRITE) == 0
                || (packet.opcode.isLast() ? left != 0 : left <= 0)) {
            return Verdict.INVALID_REQUEST;
        }
        // A write of no bytes needs no key.
        if (header.dmaLength > 0) {
            Mr region = qp.region(header.rkey, header.remoteAddress, header.dmaLength, Access.REMOTE_WRITE);
            if (region == null) {
                return Verdict.ACCESS_VIOLATION;
            }
            region.store(header.remoteAddress + received, packet.payload);
        }
        return Verdict.ACCEPTED;
    }

    private void conclude(Packet packet, Verdict verdict) {
        if (verdict == Verdict.ACCEPTED) {
            advance(packet);
        } else if (verdict == Verdict.NOT_READY) {
            askAgain(Counter.RC_RNR_NAKS, Syndrome.rnrNak(qp.get(QpAttr.MIN_RNR_TIMER)));
        } else {
            respond(packet.psn, verdict.syndrome);
            if (verdict.receiveStatus != null) {
                qp.queues().failReceive(verdict.receiveStatus);
            }
            qp.fail();
        }
    }

    private void advance(Packet packet) {
        Opcode opcode = packet.opcode;
        nakSent = false;
        expectedPsn = Psn.plus(expectedPsn, 1);
        received += packet.payload.length();
        qp.adapter().recorder().observer().add(Counter.BYTES_DELIVERED, packet.payload.length());
        if (opcode.isLast()) {
            if (!opcode.isWrite() || opcode.hasImmediate()) {
                qp.queues().completeReceive(received, packet);
            }
            msn = Psn.plus(msn, 1);
            first = null;
            received = 0;
        } else if (opcode.isFirst()) {
            first = packet;
        }
        if (packet.ackRequest) {
            respond(packet.psn, Syndrome.ACK);
        }
    }

    private void askAgain(Counter counter, int syndrome) {
        nakSent = true;
        qp.adapter().recorder().count(counter);
        respond(expectedPsn, syndrome);
    }

    private void respond(int psn, int syndrome) {
        Transmitter transmitter = qp.transmitter();
        Packet response =
                new Packet(Opcode.RC_ACKNOWLEDGE, transmitter.port().lid(), qp.get(QpAttr.AV), qp.get(QpAttr.DEST_QPN));
        response.psn = psn;
        response.syndrome = syndrome;
        response.msn = msn;
        transmitter.send(response);
    }
}
