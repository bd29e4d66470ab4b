package io.rdmasim.sim.host.rxe;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.host.verbs.Transport;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The RC transport of one QP. It dispatches work and packets to the requester, the completer and the responder. */
final class RcTransport implements Transport {
    private final Qp qp;
    private final RcResponder responder;
    private @Nullable RcRequester requester;

    RcTransport(Qp qp) {
        this.qp = qp;
        responder = new RcResponder(qp);
    }

    @Override
    public void startSending() {
        requester = new RcRequester(qp);
    }

    @Override
    public void posted(SendWqe wqe) {
        requireNonNull(requester).posted(wqe);
    }

    @Override
    public void resume() {
        requireNonNull(requester).resume();
    }

    @Override
    public void migrated() {
        responder.resume();
        if (requester != null) {
            requester.completer().startOver();
        }
    }

    @Override
    public @Nullable DropReason receive(Packet packet) {
        if (!packet.opcode.isResponse()) {
            responder.request(packet);
        } else if (requester != null) {
            requester.completer().response(packet);
        } else {
            qp.events().failed(Check.NOT_CONNECTED);
            return DropReason.QP_STATE;
        }
        return null;
    }

    @Override
    public String describe() {
        return requester == null ? "" : requester.completer().describe();
    }

    @Override
    public WaitEvent.Awaited awaited(SendWqe oldest) {
        return requireNonNull(requester).awaited(oldest);
    }

    @Override
    public void runEnds() {
        if (requester != null) {
            requester.recordTimes();
        }
    }

    @Override
    public void stop() {
        responder.stop();
        if (requester != null) {
            requester.stop();
        }
    }
}
