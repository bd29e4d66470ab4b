package io.rdmasim.api;

/** One connection that the active side tries to keep up, through any number of attempts. */
public interface WantedConnection {
    /** The connection is up, on this id. */
    void established(CmId id);

    /** The connection is up, on this socket. */
    void established(StreamSocket socket);

    /** The established connection was lost, or else the current attempt failed. */
    void ended(Ending why);

    /** The same, naming the id that it happened to, by which {@code rdmasim explain} finds the cause of a failed attempt. */
    void ended(Ending why, CmId id);

    /** The same, naming the socket that it happened to. */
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
