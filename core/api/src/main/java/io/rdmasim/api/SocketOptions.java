package io.rdmasim.api;

import java.util.OptionalInt;

/** Settings for a new socket. It never changes: each option gives a new one. */
public final class SocketOptions {
    public static final SocketOptions DEFAULT = new SocketOptions(128 * 1024, OptionalInt.empty(), 7, 0);

    private static final int LEAST_BUFFER = 4096;
    private static final int LARGEST_BUFFER = 1 << 28;

    private final int bufferBytes;
    private final OptionalInt ackTimeout;
    private final int retryCount;
    private final int typeOfService;

    private SocketOptions(int bufferBytes, OptionalInt ackTimeout, int retryCount, int typeOfService) {
        this.bufferBytes = bufferBytes;
        this.ackTimeout = ackTimeout;
        this.retryCount = retryCount;
        this.typeOfService = typeOfService;
    }

    /**
     * Sets the size of each of an rsocket's two rings. SDP's buffers are fixed.
     *
     * @throws RdmaException EINVAL unless it is from 4 KiB to 256 MiB
     */
    public SocketOptions withBufferBytes(int bytes) {
        return new SocketOptions(
                within("a buffer", bytes, LEAST_BUFFER, LARGEST_BUFFER), ackTimeout, retryCount, typeOfService);
    }

    /**
     * Sets the ACK timeout, as {@link CmId#setAckTimeout} does.
     *
     * @throws RdmaException EINVAL unless it is from 0 to 31
     */
    public SocketOptions withAckTimeout(int timeout) {
        return new SocketOptions(
                bufferBytes, OptionalInt.of(within("an ACK timeout", timeout, 0, 31)), retryCount, typeOfService);
    }

    /**
     * Sets the retry count, as {@link ConnParam#retryCount(int)} does.
     *
     * @throws RdmaException EINVAL unless it is from 0 to 7
     */
    public SocketOptions withRetryCount(int count) {
        return new SocketOptions(bufferBytes, ackTimeout, within("a retry count", count, 0, 7), typeOfService);
    }

    /**
     * Sets the type of service, as {@link CmId#setTypeOfService} does.
     *
     * @throws RdmaException EINVAL unless it is from 0 to 255
     */
    public SocketOptions withTypeOfService(int tos) {
        return new SocketOptions(bufferBytes, ackTimeout, retryCount, within("a type of service", tos, 0, 255));
    }

    /** The size of each of an rsocket's two rings; 128 KiB by default. */
    public int bufferBytes() {
        return bufferBytes;
    }

    /** The ACK timeout's exponent; empty if the path decides. */
    public OptionalInt ackTimeout() {
        return ackTimeout;
    }

    /** How often a send that is not acknowledged is retried; 7 by default. */
    public int retryCount() {
        return retryCount;
    }

    /** The type of service; 0 by default. */
    public int typeOfService() {
        return typeOfService;
    }

    private static int within(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new RdmaException(
                    Errno.EINVAL, what + " must be from " + least + " to " + most + ", and is " + value);
        }
        return value;
    }
}
