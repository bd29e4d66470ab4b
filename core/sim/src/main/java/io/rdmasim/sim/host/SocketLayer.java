package io.rdmasim.sim.host;

import io.rdmasim.api.CmId;
import io.rdmasim.api.Sockets;

/** Gives a process its sockets. The protocols lie above the host, which is handed them when it is built. */
public interface SocketLayer {
    Sockets open(AppProcess process, Sockets.Protocol protocol);

    /** What each of their sockets also is. */
    interface Connection {
        CmId id();
    }
}
