package io.rdmasim.sim.host.inet;

import io.rdmasim.sim.wire.ManagementSegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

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

    /** Sets the backlog. As in Linux, a negative one means the largest. */
    public void setBacklog(int wanted) {
        backlog = wanted < 0 ? MAX_BACKLOG : Math.min(wanted, MAX_BACKLOG);
    }

    public boolean hasConnection() {
        return !waiting.isEmpty();
    }

    /** Returns the oldest waiting connection, or null. */
    public @Nullable TcpConnection accept() {
        return waiting.poll();
    }

    /** Stops listening, and resets the connections that nobody has accepted. The caller keeps its binding. */
    public void close() {
        stack.remove(this);
        binding.stopListening();
        waiting.forEach(TcpConnection::abort);
        waiting.clear();
    }

    PortTable.Binding binding() {
        return binding;
    }

    /** A full queue ignores the SYN, and the client sends it again. It holds one more than the backlog (sk_acceptq_is_full). */
    void requested(ManagementSegment syn) {
        if (waiting.size() <= backlog) {
            TcpConnection connection = stack.open(syn.flow.reversed(), binding, options.copy());
            connection.answer(syn);
            waiting.add(connection);
            onConnection.run();
        }
    }
}
