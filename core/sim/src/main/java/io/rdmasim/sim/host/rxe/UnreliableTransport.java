package io.rdmasim.sim.host.rxe;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.nic.PacketSource;
import io.rdmasim.sim.host.nic.RateLimiter;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.host.verbs.Transport;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Qpn;
import io.rdmasim.sim.wire.TrafficClass;
import org.jspecify.annotations.Nullable;

/** The UC and UD transports, on which a request completes as soon as its last packet leaves. */
final class UnreliableTransport extends PacketSource implements Transport {
    /** The receiving half. */
    interface Responder {
        @Nullable
        DropReason receive(Packet packet);
    }

    private final Qp qp;
    private final Responder responder;
    private int psn;

    /** How many packets of the oldest request have left. */
    private int sent;

    private boolean stopped;
    private double datagramRate;

    UnreliableTransport(Qp qp, Responder responder) {
        this.qp = qp;
        this.responder = responder;
    }

    @Override
    public void startSending() {
        psn = qp.sqPsn();
    }

    @Override
    public void posted(SendWqe wqe) {
        resume();
    }

    @Override
    public void resume() {
        qp.port().transmitter().ring(this);
    }

    @Override
    public void migrated() {
        resume();
    }

    @Override
    public @Nullable DropReason receive(Packet packet) {
        return responder.receive(packet);
    }

    @Override
    public String describe() {
        return "";
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    protected double staticRate() {
        return qp.type() == QpType.UD ? datagramRate : qp.paths().staticRate();
    }

    @Override
    protected int priority() {
        if (qp.type() != QpType.UD) {
            return qp.paths().priority();
        }
        SendWqe wqe = ready();
        return wqe == null || wqe.localError != null || wqe.isLocal()
                ? 0
                : TrafficClass.priority(wqe.path().global());
    }

    @Override
    protected @Nullable RateLimiter limiter() {
        return qp.paths().limiter();
    }

    @Override
    protected @Nullable Packet nextPacket() {
        for (SendWqe wqe = ready(); wqe != null; wqe = ready()) {
            wqe.started = true;
            Packet packet = wqe.localError == null ? carryOut(wqe) : null;
            if (packet == null || packet.opcode.isLast()) {
                finish(wqe);
            }
            if (packet != null) {
                psn = Psn.plus(psn, 1);
                qp.queues().progressed();
                return packet;
            }
        }
        return null;
    }

    /**
     * Returns the request to work on, or null. In SQD, only a request that has already begun may continue (req_next_wqe
     * in rxe_req.c).
     */
    private @Nullable SendWqe ready() {
        SendWqe wqe = qp.queues().oldestSend();
        return stopped || wqe == null || (qp.state() != QpState.RTS && !wqe.started) ? null : wqe;
    }

    /** Makes the request's next packet. Returns null if the request sends nothing or has failed. */
    private @Nullable Packet carryOut(SendWqe wqe) {
        if (wqe.isLocal()) {
            wqe.execute(qp);
            return null;
        }
        return qp.type() == QpType.UC ? Segmenter.cut(qp, wqe, sent++, psn) : datagram(wqe);
    }

    private @Nullable Packet datagram(SendWqe wqe) {
        if (wqe.length() > qp.port().port().mtu()) {
            qp.events()
                    .failed(
                            Check.DATAGRAM_LENGTH,
                            wqe.length(),
                            qp.port().port().mtu());
            wqe.localError = qp.adapter().has(Quirk.SWALLOWS_LONG_DATAGRAMS) ? null : WcStatus.LOC_LEN_ERR;
            return null;
        }
        Payload payload = Segmenter.gather(qp, wqe, 0, wqe.length());
        if (payload == null) {
            return null;
        }
        SendRequest.Datagram to = (SendRequest.Datagram) requireNonNull(wqe.request.target());
        Opcode opcode = Opcode.request(QpType.UD, false, true, true, wqe.request.has(SendRequest.Flag.WITH_IMMEDIATE));
        Packet packet = qp.paths().newDatagram(opcode, psn, wqe, to.qpNumber() & Qpn.MULTICAST);
        packet.qkey = to.qkey() < 0 ? qp.get(QpAttr.QKEY) : to.qkey();
        packet.sourceQp = qp.number();
        datagramRate = wqe.path().staticRate();
        return Segmenter.fill(packet, wqe.request, payload);
    }

    private void finish(SendWqe wqe) {
        sent = 0;
        qp.queues().completeSend(wqe.localError == null ? WcStatus.SUCCESS : wqe.localError);
        if (wqe.localError == null) {
            qp.checkDrained();
        } else {
            qp.failSendQueue();
        }
    }
}
