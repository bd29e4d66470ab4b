package io.rdmasim.api;

import java.util.OptionalInt;

/** Settings for a new socket. It never changes: each option gives a new one. */
public final class SocketOptions {
    public static final SocketOptions DEFAULT = new SocketOptions(128 * 1024, OptionalInt.empty(), 7);

    private static final int LEAST_BUFFER = 4096;
    private static final int LARGEST_BUFFER = 1 << 28;

    private final int bufferBytes;
    private final OptionalInt ackTimeout;
    private final int retryCount;

    private SocketOptions(int bufferBytes, OptionalInt ackTimeout, int retryCount) {
        this.bufferBytes = bufferBytes;
        this.ackTimeout = ackTimeout;
        this.retryCount = retryCount;
    }

    /** The size of each of an rsocket's two rings, from 4 KiB to 256 MiB. SDP's buffers are fixed. */
    public SocketOptions withBufferBytes(int bytes) {
        return new SocketOptions(within("a buffer", bytes, LEAST_BUFFER, LARGEST_BUFFER), ackTimeout, retryCount);
    }

    /** As {@link CmId#setAckTimeout}. */
    public SocketOptions withAckTimeout(int timeout) {
        return new SocketOptions(bufferBytes, OptionalInt.of(within("an ACK timeout", timeout, 0, 31)), retryCount);
    }

    /** As {@link ConnParam#retryCount(int)}. */
    public SocketOptions withRetryCount(int count) {
        return new SocketOptions(bufferBytes, ackTimeout, within("a retry count", count, 0, 7));
    }

    public int bufferBytes() {
        return bufferBytes;
    }

    public OptionalInt ackTimeout() {
        return ackTimeout;
    }

    public int retryCount() {
        return retryCount;
    }

    private static int within(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new RdmaException(
                    Errno.EINVAL, what + " must be from " + least + " to " + most + ", and is " + value);
        }
        return value;
    }
}
