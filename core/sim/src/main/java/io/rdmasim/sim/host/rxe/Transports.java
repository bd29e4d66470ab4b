package io.rdmasim.sim.host.rxe;

import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Transport;

/** Chooses the transport for a queue pair's type. */
public final class Transports {
    private Transports() {}

    public static Transport of(Qp qp) {
        return switch (qp.type()) {
            case RC -> new RcTransport(qp);
            case UC -> new UnreliableTransport(qp, new UcResponder(qp)::receive);
            case UD -> new UnreliableTransport(qp, new UdResponder(qp)::receive);
        };
    }
}
