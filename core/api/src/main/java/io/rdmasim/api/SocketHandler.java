package io.rdmasim.api;

/** Receives one socket's events, on its process's thread. */
public interface SocketHandler {
    /** The connection that this side asked for is up. */
    default void connected(StreamSocket socket) {}

    /** Bytes or the end of the stream may have come. This is not called again for bytes that are left unread. */
    default void readable(StreamSocket socket) {}

    /** There is room again, after a send that could not take everything. */
    default void writable(StreamSocket socket) {}

    /** The attempt or the connection has failed. All that is left to do is to close the socket. */
    default void failed(StreamSocket socket, Errno error) {}

    /** The connection is gone, after {@code close} or {@code abort}. No other callback follows those calls. */
    default void closed(StreamSocket socket) {}
}
