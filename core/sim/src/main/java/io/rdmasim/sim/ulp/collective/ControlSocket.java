package io.rdmasim.sim.ulp.collective;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.inet.TcpConnection;
import io.rdmasim.sim.host.inet.TcpOptions;
import io.rdmasim.sim.ulp.ManagementTcp;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.function.Consumer;

/** A TCP connection between a worker and the coordinator, on the management network. */
final class ControlSocket {
    /** Receives a socket's events, on its process's thread. */
    interface Handler {
        /** The connect has succeeded. */
        default void established() {}

        void received(Message message);

        /** The connect has failed, or the connection has ended. No callback follows this one. */
        void closed();
    }

    /** Small buffers keep the coordinator of a large job within its machine's memory for sockets. */
    private static final int BUFFER_BYTES = 8 << 10;

    private final AppProcess process;
    private final TcpConnection stream;
    private final Handler handler;
    private final ArrayDeque<Message> unsent = new ArrayDeque<>();
    private boolean connected;
    private boolean closed;
    private boolean pollScheduled;

    ControlSocket(AppProcess process, TcpConnection stream, Handler handler) {
        this.process = process;
        this.stream = stream;
        this.handler = handler;
        stream.watch(this::schedulePoll);
        schedulePoll();
    }

    /** Listens on the process's own address until it exits. Throws EADDRINUSE. */
    static void listen(AppProcess process, int port, Consumer<TcpConnection> onConnection) {
        ManagementTcp.listen(process, port, options(), onConnection);
    }

    static ControlSocket connect(AppProcess process, String host, int port, Handler handler) {
        TcpConnection stream = ManagementTcp.connect(process, ManagementTcp.addressOf(process, host, port), options());
        return new ControlSocket(process, stream, handler);
    }

    boolean isConnected() {
        return connected;
    }

    /** Queues a message. It leaves once the process has paid for the calls that it has made so far. */
    void send(Message message) {
        unsent.add(message);
        schedulePoll();
    }

    void close() {
        if (!closed) {
            closed = true;
            stream.close();
        }
    }

    private static TcpOptions options() {
        TcpOptions options = new TcpOptions();
        options.sendBuffer = BUFFER_BYTES;
        options.receiveBuffer = BUFFER_BYTES;
        // A worker connects again by itself, so TCP's growing waits would only delay it after the coordinator's reboot.
        options.synRetries = 0;
        return options;
    }

    private void schedulePoll() {
        if (!pollScheduled) {
            pollScheduled = true;
            process.thread().post(this::poll);
        }
    }

    private void poll() {
        pollScheduled = false;
        if (closed || stream.state() == TcpConnection.State.CONNECTING) {
            return;
        }
        if (!connected && stream.canSend()) {
            connected = true;
            handler.established();
        }
        flush();
        boolean understood = readAll();
        if (!closed && (!understood || stream.peerFinished() || !stream.canSend())) {
            close();
            handler.closed();
        }
    }

    private void flush() {
        int frames = stream.canSend() ? Math.min(unsent.size(), stream.room() / Message.FRAME_BYTES) : 0;
        if (frames > 0) {
            ByteBuffer bytes = ByteBuffer.allocate(frames * Message.FRAME_BYTES);
            for (int frame = 0; frame < frames; frame++) {
                Message.write(unsent.remove(), bytes.position(frame * Message.FRAME_BYTES));
            }
            stream.write(bytes.array(), false);
        }
    }

    /** Passes on the messages that have come. Returns false if the peer has sent something else. */
    private boolean readAll() {
        while (!closed && stream.available() >= Message.FRAME_BYTES) {
            byte[] frame = stream.peek(Message.FRAME_BYTES);
            Optional<? extends Message> message =
                    frame.length == Message.FRAME_BYTES ? Message.read(ByteBuffer.wrap(frame)) : Optional.empty();
            if (message.isEmpty()) {
                return false;
            }
            stream.consume(Message.FRAME_BYTES);
            handler.received(message.get());
        }
        return true;
    }
}
