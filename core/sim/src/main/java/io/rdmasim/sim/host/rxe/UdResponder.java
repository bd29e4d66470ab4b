package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.RecvWqe;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketEncoder;
import io.rdmasim.sim.wire.PortCounter;
import org.jspecify.annotations.Nullable;

/** Takes datagrams. Every receive begins with room for a GRH, whether or not one came. */
final class UdResponder {
    private final Qp qp;

    UdResponder(Qp qp) {
        this.qp = qp;
    }

    @Nullable
    DropReason receive(Packet packet) {
        if (packet.qkey != qp.get(QpAttr.QKEY)) {
            qp.port().port().count(PortCounter.QKEY_VIOLATIONS, 1);
            return DropReason.BAD_QKEY;
        }
        RecvWqe receive = qp.queues().claimReceive();
        if (receive == null) {
            return DropReason.NO_RECEIVE;
        }
        Verdict verdict = place(packet, receive);
        if (verdict != Verdict.ACCEPTED) {
            verdict.fail(qp);
        }
        return null;
    }

    private Verdict place(Packet packet, RecvWqe receive) {
        Verdict verdict =
                packet.global == null ? Verdict.ACCEPTED : Verdict.ofPlacing(qp, receive, 0, PacketEncoder.grh(packet));
        if (verdict == Verdict.ACCEPTED) {
            verdict = Verdict.ofPlacing(qp, receive, GlobalRoute.GRH_BYTES, packet.payload);
        }
        if (verdict != Verdict.ACCEPTED) {
            return verdict;
        }
        qp.adapter().recorder().observer().add(Counter.BYTES_DELIVERED, packet.payload.length());
        return qp.queues().completeReceive(GlobalRoute.GRH_BYTES + packet.payload.length(), packet)
                ? verdict
                : Verdict.COMPLETION_LOST;
    }
}
