package io.rdmasim.api;

import java.nio.ByteBuffer;
import java.util.function.IntConsumer;

/**
 * One end of a byte stream. Calls that move bytes throw ENOTCONN before it is connected, and the socket's error after it has
 * failed. Sending throws EPIPE once this direction is shut down.
 */
public interface StreamSocket {
    /**
     * Copies what fits, and returns how much. If bytes are left, wait for {@link SocketHandler#writable}.
     *
     * @throws RdmaException ENOTCONN before it is connected; EPIPE once this direction is shut down; the socket's error
     *     after it has failed
     */
    int send(ByteBuffer bytes);

    /**
     * Returns how many bytes it put into the buffer: 0 if none have come, and -1 at the end of the stream.
     *
     * @throws RdmaException ENOTCONN before it is connected; the socket's error after it has failed
     */
    int receive(ByteBuffer buffer);

    /**
     * aio_write, on SDP only. From 5,119 bytes on they may go without a copy. {@code done} takes how many were sent,
     * which is all unless the send was cancelled; after a failure it does not run.
     *
     * @throws RdmaException EOPNOTSUPP on an rsocket; EINVAL if the buffer is empty; otherwise as {@link #send}
     */
    void sendAsync(ByteBuffer bytes, IntConsumer done);

    /**
     * aio_read, on SDP only. {@code done} takes what {@link #receive} would return, and 0 only if it was cancelled.
     *
     * @throws RdmaException EOPNOTSUPP on an rsocket; EINVAL if the buffer has no room; otherwise as {@link #receive}
     */
    void receiveAsync(ByteBuffer buffer, IntConsumer done);

    /** Ends the pending asynchronous sends as soon as the peer has let go of them. */
    void cancelSends();

    /** Ends the pending asynchronous receives as soon as the peer has let go of them. */
    void cancelReceives();

    /** Ends this direction after the bytes that were sent. The other stays open. */
    void shutdown();

    /** Ends both directions, and still delivers what was sent. On SDP, unread bytes turn it into an abort. */
    void close();

    /** Ends both directions at once, and discards what is under way. */
    void abort();
}
