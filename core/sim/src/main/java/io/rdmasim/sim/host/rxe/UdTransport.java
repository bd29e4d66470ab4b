package io.rdmasim.sim.host.rxe;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.host.nic.PacketSource;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.host.verbs.Transport;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import org.jspecify.annotations.Nullable;

/** Unreliable datagrams: one packet each, complete as soon as they leave. */
final class UdTransport extends PacketSource implements Transport {
    /** Every receive buffer begins with room for a GRH, whether or not one came. */
    private static final int GRH_BYTES = 40;

    private final Qp qp;
    private int psn;
    private boolean stopped;

    UdTransport(Qp qp) {
        this.qp = qp;
    }

    @Override
    public void startSending() {
        psn = qp.get(QpAttr.SQ_PSN) & Psn.MASK;
    }

    @Override
    public void posted(SendWqe wqe) {
        resume();
    }

    @Override
    public void resume() {
        qp.transmitter().ring(this);
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    protected @Nullable Packet nextPacket() {
        SendWqe wqe = qp.queues().oldestSend();
        if (wqe == null || stopped || qp.state() != QpState.RTS) {
            return null;
        }
        Sge buffer = wqe.request.buffer();
        Mr region = qp.region(buffer.lkey(), buffer.address(), buffer.length(), 0);
        boolean tooLong = buffer.length() > qp.transmitter().port().mtu();
        if (tooLong || (region == null && buffer.length() > 0)) {
            qp.queues().completeSend(tooLong ? WcStatus.LOC_LEN_ERR : WcStatus.LOC_PROT_ERR);
            qp.failSendQueue();
            return null;
        }
        qp.queues().completeSend(WcStatus.SUCCESS);
        return build(wqe.request, region == null ? Payload.EMPTY : region.load(buffer.address(), buffer.length()));
    }

    @Override
    public @Nullable DropReason receive(Packet packet) {
        Sge buffer = qp.queues().nextReceive();
        if (!packet.opcode.hasDeth()) {
            return DropReason.QP_STATE;
        }
        if (packet.qkey != qp.get(QpAttr.QKEY)) {
            return DropReason.BAD_QKEY;
        }
        if (buffer == null) {
            return DropReason.NO_RECEIVE;
        }
        int length = GRH_BYTES + packet.payload.length();
        Mr region = qp.region(buffer.lkey(), buffer.address(), buffer.length(), Access.LOCAL_WRITE);
        if (region == null || length > buffer.length()) {
            qp.queues().failReceive(region == null ? WcStatus.LOC_PROT_ERR : WcStatus.LOC_LEN_ERR);
            qp.fail();
            return null;
        }
        region.store(buffer.address() + GRH_BYTES, packet.payload);
        qp.adapter().recorder().observer().add(Counter.BYTES_DELIVERED, packet.payload.length());
        qp.queues().completeReceive(length, packet);
        return null;
    }

    private Packet build(SendRequest request, Payload payload) {
        SendRequest.UdAddress to = requireNonNull(request.destination());
        Opcode opcode = request.immediate().isPresent() ? Opcode.UD_SEND_ONLY_IMM : Opcode.UD_SEND_ONLY;
        Packet packet = new Packet(opcode, qp.transmitter().port().lid(), to.lid(), to.qpNumber());
        packet.psn = psn;
        psn = Psn.plus(psn, 1);
        // A Q_Key with its top bit set stands for the queue pair's own.
        packet.qkey = to.qkey() < 0 ? qp.get(QpAttr.QKEY) : to.qkey();
        packet.sourceQp = qp.number();
        packet.immediate = request.immediate().orElse(0);
        packet.payload = payload;
        return packet;
    }
}
