package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** A listening socket. */
public interface SocketListener {
    /** The oldest waiting connection, or null if there is none. */
    @Nullable
    StreamSocket accept(SocketHandler handler);

    /** Aborts the connections that wait. */
    void close();
}
