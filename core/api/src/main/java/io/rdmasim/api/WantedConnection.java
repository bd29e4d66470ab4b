package io.rdmasim.api;

/** One connection that the active side tries to keep up, through any number of attempts. */
public interface WantedConnection {
    /** The connection is up, on this id. */
    void established(CmId id);

    /** The connection is up, on this socket. */
    void established(StreamSocket socket);

    /** The established connection was lost, or else the current attempt failed. */
    void ended(Ending why);

    /** This id's connection was lost, or its attempt failed. {@code rdmasim explain} uses the id to find why an attempt failed. */
    void ended(Ending why, CmId id);

    /** This socket's connection was lost, or its attempt failed. */
    void ended(Ending why, StreamSocket socket);

    /** Why a connection or an attempt ended. */
    enum Ending {
        ADDR_ERROR,
        ROUTE_ERROR,
        CONNECT_ERROR,
        UNREACHABLE,
        REJECTED,
        DISCONNECTED,
        COMPLETION_ERROR,
        TIMEOUT,
        CALL_FAILED,
        PROCESS_EXIT,
        DEVICE_REMOVAL,
        ADDR_CHANGE
    }
}
