package io.rdmasim.sim.host;

import io.rdmasim.api.CmId;
import io.rdmasim.api.Sockets;

/** Gives a process its sockets. The host is handed this interface because the protocols are in higher packages. */
public interface SocketLayer {
    Sockets open(AppProcess process, Sockets.Protocol protocol);

    /** Gives access to a socket's rdma_cm id. Every stream socket of this layer implements it. */
    interface Connection {
        CmId id();
    }
}
