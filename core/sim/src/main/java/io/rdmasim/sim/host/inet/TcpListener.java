package io.rdmasim.sim.host.inet;

import io.rdmasim.sim.wire.ManagementSegment;
import java.util.ArrayDeque;

/** A listening TCP socket, with the connections that wait to be accepted. */
public final class TcpListener {
    /** The default of net.core.somaxconn. */
    public static final int MAX_BACKLOG = 4096;

    private final TcpStack stack;
    private final PortTable.Binding binding;
    private final TcpOptions options;
    private final Runnable onConnection;
    private final ArrayDeque<TcpConnection> waiting = new ArrayDeque<>();
    private int backlog = MAX_BACKLOG;

    TcpListener(TcpStack stack, PortTable.Binding binding, TcpOptions options, Runnable onConnection) {
        this.stack = stack;
        this.binding = binding;
        this.options = options;
        this.onConnection = onConnection;
    }

    /** Returns the backlog that a socket gets when it asks for one. As in Linux, a negative one means the largest. */
    public static int backlogFor(int wanted) {
        return wanted < 0 ? MAX_BACKLOG : Math.min(wanted, MAX_BACKLOG);
    }

    public void setBacklog(int wanted) {
        backlog = backlogFor(wanted);
    }

    public boolean hasConnection() {
        return !waiting.isEmpty();
    }

    /** Returns the oldest waiting connection. There must be one. */
    public TcpConnection accept() {
        stack.memory().release(SocketMemory.OVERHEAD);
        return waiting.remove();
    }

    /** Stops listening, and resets the connections that nobody has accepted. The caller keeps its binding. */
    public void close() {
        stack.remove(this);
        binding.stopListening();
        while (hasConnection()) {
            accept().abort();
        }
    }

    PortTable.Binding binding() {
        return binding;
    }

    /** A full queue ignores the SYN, and the client sends it again. It holds one more than the backlog (sk_acceptq_is_full). */
    void requested(ManagementSegment syn) {
        if (waiting.size() <= backlog && stack.memory().reserve(SocketMemory.OVERHEAD)) {
            TcpConnection connection = stack.open(syn.flow.reversed(), binding, options.copy());
            connection.answer(syn);
            waiting.add(connection);
            onConnection.run();
        }
    }
}
