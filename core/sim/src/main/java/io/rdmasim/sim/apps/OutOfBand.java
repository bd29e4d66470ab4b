package io.rdmasim.sim.apps;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.RdmaException;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * What a tool needs beside verbs to connect its queue pairs by hand: TCP, over which the two sides swap their addresses, and
 * the sleep in ibv_modify_qp. All callbacks run on the process's thread.
 */
public interface OutOfBand {
    /** The size of every message. A shorter one is padded with zeros, as private data is. */
    int MESSAGE_BYTES = 60;

    /** A connection that carries one message each way. After {@link #close} nothing more is heard of it. */
    interface Channel {
        void send(byte[] message);

        void close();
    }

    /** What the client hears of its channel. */
    interface Handler {
        void connected();

        void answered(byte[] message);

        /** The connect failed, or the server closed the channel without an answer. */
        void failed();
    }

    /** Listens on the address of the process's adapter, and passes on each client's message. Throws EADDRINUSE. */
    void listen(int port, BiConsumer<Channel, byte[]> onMessage);

    Channel connect(String host, int port, Handler handler);

    /**
     * Waits until a queue pair can be given this path, which on RoCE takes the peer's MAC. The argument of {@code then}
     * is empty, or holds the error with which ibv_modify_qp fails.
     */
    void awaitPath(AhAttributes path, int qpn, Consumer<Optional<RdmaException>> then);
}
