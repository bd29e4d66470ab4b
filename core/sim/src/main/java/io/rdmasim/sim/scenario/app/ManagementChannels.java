package io.rdmasim.sim.scenario.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.apps.OutOfBand;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.inet.TcpConnection;
import io.rdmasim.sim.host.inet.TcpOptions;
import io.rdmasim.sim.host.verbs.NeighbourLookup;
import io.rdmasim.sim.ulp.ManagementTcp;
import io.rdmasim.sim.wire.TransportAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Gives a built-in tool its {@link OutOfBand} channels, as connections of the management network. */
final class ManagementChannels implements OutOfBand {
    /** Begins each message, so that a stranger's bytes on the same port are not taken for an address. */
    private static final byte[] MAGIC = "RDMA".getBytes(UTF_8);

    private static final int FRAME_BYTES = MAGIC.length + MESSAGE_BYTES;

    private final AppProcess process;

    private final Set<Connection> open = new LinkedHashSet<>();

    ManagementChannels(AppContext context) {
        process = (AppProcess) context;

        process.onExit(() -> List.copyOf(open).forEach(Connection::close));
    }

    @Override
    public void listen(int port, BiConsumer<Channel, byte[]> onMessage) {
        ManagementTcp.listen(
                process,
                port,
                new TcpOptions(),
                stream -> new Connection(stream, () -> {}, onMessage, connected -> {}).poll());
    }

    @Override
    public Channel connect(String host, int port, Handler handler) {
        TransportAddress server = ManagementTcp.addressOf(process, host, port);
        long since = process.now();
        process.tcpConnecting(false, server.ip(), port);
        return new Connection(
                ManagementTcp.connect(process, server, new TcpOptions()),
                handler::connected,
                (unused, message) -> handler.answered(message),
                connected -> {
                    process.tcpFailed(false, server.ip(), port, connected, since);
                    handler.failed();
                });
    }

    @Override
    public void awaitPath(AhAttributes path, int qpn, Consumer<Optional<RdmaException>> then) {
        long asked = process.now();
        NeighbourLookup.await(process.ibDevice().adapter(), path, qpn, answered -> {
            Runnable next =
                    () -> then.accept(answered ? Optional.empty() : Optional.of(NeighbourLookup.timedOut(path)));
            if (process.now() == asked) {
                next.run();
            } else {
                process.thread().post(next);
            }
        });
    }

    private final class Connection implements Channel {
        private final TcpConnection stream;
        private final Runnable onConnected;
        private final BiConsumer<Channel, byte[]> onMessage;

        /** Takes whether the connection had been made. */
        private final Consumer<Boolean> onFailure;

        private boolean connected;
        private boolean received;

        Connection(
                TcpConnection stream,
                Runnable onConnected,
                BiConsumer<Channel, byte[]> onMessage,
                Consumer<Boolean> onFailure) {
            this.stream = stream;
            this.onConnected = onConnected;
            this.onMessage = onMessage;
            this.onFailure = onFailure;
            open.add(this);
            stream.watch(() -> process.thread().post(this::poll));
        }

        /** A channel that has broken takes the message too, as a socket does until it hears of the reset. */
        @Override
        public void send(byte[] message) {
            if (stream.canSend()) {
                stream.write(
                        ByteBuffer.allocate(FRAME_BYTES).put(MAGIC).put(message).array(), false);
            }
        }

        @Override
        public void close() {
            if (open.remove(this)) {
                stream.close();
            }
        }

        void poll() {
            if (received || !open.contains(this) || stream.state() == TcpConnection.State.CONNECTING) {
                return;
            }
            boolean foreign = stream.available() >= MAGIC.length && !Arrays.equals(stream.peek(MAGIC.length), MAGIC);
            byte[] frame = stream.peek(FRAME_BYTES);
            if (!foreign && frame.length == FRAME_BYTES) {
                received = true;
                stream.consume(FRAME_BYTES);
                onMessage.accept(this, Arrays.copyOfRange(frame, MAGIC.length, FRAME_BYTES));
            } else if (foreign || stream.peerFinished() || !stream.canSend()) {
                close();
                onFailure.accept(connected);
            } else if (!connected) {
                connected = true;
                onConnected.run();
            }
        }
    }
}
