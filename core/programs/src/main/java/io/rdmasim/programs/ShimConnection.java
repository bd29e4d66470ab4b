package io.rdmasim.programs;

import io.rdmasim.sim.linux.ProgramException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One thread's socket. The messages are those of shim.h. */
final class ShimConnection implements AutoCloseable {
    static final int PROTOCOL_VERSION = 1;

    /** The kinds of request that {@code RealThread.Kind} does not have. */
    static final int HELLO = 6;

    static final int RESULT = 7;

    static final int RETURN = 0;
    static final int PASS = 1;
    static final int EXECUTE = 2;
    static final int CLONE = 3;
    static final int RUN_HANDLER = 4;
    static final int EXIT = 5;

    private static final int ARGUMENTS = 6;

    /** What a thread has sent. */
    @SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
    record Received(long time, int kind, long value, long[] args) {}

    private final SocketChannel socket;
    private final ByteBuffer buffer =
            ByteBuffer.allocateDirect((3 + ARGUMENTS) * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

    ShimConnection(SocketChannel socket) {
        this.socket = socket;
    }

    /** Sends a reply, and returns the thread's next message, or null if it has closed its socket. */
    @Nullable
    Received exchange(long time, int kind, long value, long... args) {
        buffer.clear().putLong(time).putLong(kind).putLong(value);
        for (int i = 0; i < ARGUMENTS; i++) {
            buffer.putLong(i < args.length ? args[i] : 0);
        }
        try {
            socket.write(buffer.flip());
        } catch (IOException dead) {
            return null;
        }
        return receive();
    }

    @Nullable
    Received receive() {
        try {
            IOUtils.readFully(socket, buffer.clear());
        } catch (ClosedChannelException abandoned) {
            // The watchdog interrupts the wait for a program that makes no more calls.
            throw new ProgramException("the program loops endlessly, or blocks in a call on a real file", abandoned);
        } catch (IOException dead) {
            return null;
        }
        long[] args = new long[ARGUMENTS];
        Received message = new Received(buffer.flip().getLong(), (int) buffer.getLong(), buffer.getLong(), args);
        buffer.asLongBuffer().get(args);
        return message;
    }

    /** Waits until the thread of a killed process has gone, and closes the socket. */
    void awaitEnd() {
        try (socket) {
            ByteBuffer rest = ByteBuffer.allocate(buffer.capacity());
            while (socket.read(rest.clear()) >= 0) {
                Thread.onSpinWait();
            }
        } catch (IOException reset) {
            // A reset says as well as the end of the stream that the thread has gone.
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(socket);
    }
}
