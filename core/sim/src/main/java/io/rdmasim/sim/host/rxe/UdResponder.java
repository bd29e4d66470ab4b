package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.sim.event.VerbsEvent.Check;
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
            qp.events()
                    .failed(
                            Check.QKEY,
                            Integer.toUnsignedLong(packet.qkey),
                            Integer.toUnsignedLong(qp.get(QpAttr.QKEY)));
            return DropReason.BAD_QKEY;
        }
        RecvWqe receive = qp.queues().claimReceive();
        if (receive == null) {
            return DropReason.NO_RECEIVE;
        }
        RequestOutcome outcome = place(packet, receive);
        if (outcome != RequestOutcome.ACCEPTED) {
            outcome.fail(qp);
        }
        return null;
    }

    private RequestOutcome place(Packet packet, RecvWqe receive) {
        RequestOutcome outcome = packet.global == null
                ? RequestOutcome.ACCEPTED
                : RequestOutcome.ofPlacing(qp, receive, 0, PacketEncoder.grh(packet));
        if (outcome == RequestOutcome.ACCEPTED) {
            outcome = RequestOutcome.ofPlacing(qp, receive, GlobalRoute.GRH_BYTES, packet.payload);
        }
        if (outcome != RequestOutcome.ACCEPTED) {
            return outcome;
        }
        qp.adapter().recorder().observer().add(Counter.BYTES_DELIVERED, packet.payload.length());
        return qp.queues().completeReceive(GlobalRoute.GRH_BYTES + packet.payload.length(), packet)
                ? outcome
                : RequestOutcome.COMPLETION_LOST;
    }
}
