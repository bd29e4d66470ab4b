package io.rdmasim.api;

/** Hears of one socket, in its process's thread. */
public interface SocketHandler {
    /** The connection that this side asked for is up. */
    default void connected(StreamSocket socket) {}

    /** Bytes or the end of the stream may have come. It is not said again for those that are left unread. */
    default void readable(StreamSocket socket) {}

    /** There is room again, after a send that could not take everything. */
    default void writable(StreamSocket socket) {}

    /** The attempt or the connection has failed. All that is left to do is to close the socket. */
    default void failed(StreamSocket socket, Errno error) {}

    /** The connection is gone, after {@code close} or {@code abort}. Nothing else is heard after those calls. */
    default void closed(StreamSocket socket) {}
}
