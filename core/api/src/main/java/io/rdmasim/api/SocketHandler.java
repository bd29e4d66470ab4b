package io.rdmasim.api;

/** Hears of one socket, in its process's thread. */
public interface SocketHandler {
    /** On the active side. */
    default void connected(StreamSocket socket) {}

    /** Bytes or the end of the stream may have come. It is not said again for those that are left unread. */
    default void readable(StreamSocket socket) {}

    /** After a send that could not take everything. */
    default void writable(StreamSocket socket) {}

    /** The attempt or the connection has failed. All that is left to do is to close the socket. */
    default void failed(StreamSocket socket, Errno error) {}

    /** After {@code close} or {@code abort}, when the connection is gone. Nothing else is heard after those calls. */
    default void closed(StreamSocket socket) {}
}
