package io.rdmasim.runner.ibsim;

import io.rdmasim.runtime.InfrastructureException;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;

/** The control port and the ten that follow it, on loopback only: the protocol has no authentication. */
public final class Sockets implements Closeable {
    public static final int SLOTS = 10;

    private static final int TRIES = 100;
    private static final int RECEIVE_BUFFER_BYTES = 1 << 20;

    final Selector selector = Selector.open();

    /** The control port's channel, followed by that of each slot. */
    final List<DatagramChannel> channels = new ArrayList<>();

    private int port;

    private Sockets() throws IOException {}

    /** Binds the control port and those after it. With a port of 0 it finds a free range. */
    public static Sockets bind(int port) throws IOException {
        for (int tries = 1; ; tries++) {
            Sockets sockets = new Sockets();
            try {
                sockets.port = sockets.add(port);
                for (int slot = 0; slot < SLOTS; slot++) {
                    sockets.add(sockets.port + 1 + slot);
                }
                return sockets;
            } catch (BindException | IllegalArgumentException e) {
                sockets.close();
                if (port != 0 || tries == TRIES) {
                    throw new InfrastructureException(
                            "UDP ports %s to %s of 127.0.0.1 are not all free; give another --port, or 0 for any"
                                    .formatted(port, port + SLOTS));
                }
            }
        }
    }

    public int port() {
        return port;
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (DatagramChannel channel : channels) {
            channel.close();
        }
    }

    private int add(int wanted) throws IOException {
        DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET);
        channels.add(channel);
        channel.setOption(StandardSocketOptions.SO_RCVBUF, RECEIVE_BUFFER_BYTES);
        channel.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), wanted));
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, channels.size() - 1);
        return ((InetSocketAddress) channel.getLocalAddress()).getPort();
    }
}
