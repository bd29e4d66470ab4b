package io.rdmasim.sim.ulp.socket;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SocketHandler;
import io.rdmasim.api.SocketListener;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.StreamSocket;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One process's sockets and listeners of one protocol. */
public abstract class SocketTable implements Sockets {
    private static final int LONGEST_BACKLOG = 1024;

    final AppProcess process;

    private final Set<CmSocket> sockets = new LinkedHashSet<>();
    private final Set<Listener> listeners = new LinkedHashSet<>();

    protected SocketTable(AppProcess process) {
        this.process = process;
    }

    protected abstract CmId createId(CmEventHandler handler);

    protected abstract Device device();

    protected abstract ProtectionDomain pd();

    protected abstract CmSocket newSocket(CmId id, SocketOptions options);

    /** Runs {@code next} once the simulated time that the calls so far cost has passed. */
    protected abstract void afterCosts(Runnable next);

    /** Is called when the last socket has been removed. */
    protected void emptied() {}

    @Override
    public final StreamSocket connect(String host, int port, SocketOptions options, SocketHandler handler) {
        CmId id = createId(event -> {});
        try {
            id.resolveAddr(host, port, CmSocket.RESOLVE_TIMEOUT);
        } catch (RdmaException refused) {
            id.destroy();
            throw refused;
        }
        CmSocket socket = add(id, options);
        socket.connect(handler);
        return socket;
    }

    @Override
    public final SocketListener listen(int port, int backlog, SocketOptions options, Runnable onPending) {
        Listener listener =
                new Listener(backlog <= 0 ? LONGEST_BACKLOG : Math.min(backlog, LONGEST_BACKLOG), options, onPending);
        try {
            listener.id.listen(port, backlog);
        } catch (RdmaException refused) {
            listener.id.destroy();
            throw refused;
        }
        listeners.add(listener);
        return listener;
    }

    protected final List<CmSocket> sockets() {
        return List.copyOf(sockets);
    }

    /** Closes all listeners and sockets, as the kernel does when a process exits. */
    protected final void closeAll() {
        List.copyOf(listeners).forEach(Listener::close);
        sockets().forEach(CmSocket::close);
    }

    final void remove(CmSocket socket) {
        sockets.remove(socket);
        if (sockets.isEmpty()) {
            emptied();
        }
    }

    private CmSocket add(CmId id, SocketOptions options) {
        CmSocket socket = newSocket(id, options);
        sockets.add(socket);
        options.ackTimeout().ifPresent(id::setAckTimeout);
        id.setTypeOfService(options.typeOfService());
        return socket;
    }

    /** A listening socket. As in TCP, it completes connections before the process accepts them. */
    private final class Listener implements SocketListener {
        final CmId id = createId(this::requested);

        private final int backlog;
        private final SocketOptions options;
        private final Runnable onPending;
        private final Set<CmSocket> connecting = new LinkedHashSet<>();
        private final ArrayDeque<CmSocket> ready = new ArrayDeque<>();

        Listener(int backlog, SocketOptions options, Runnable onPending) {
            this.backlog = backlog;
            this.options = options;
            this.onPending = onPending;
        }

        @Override
        public @Nullable StreamSocket accept(SocketHandler handler) {
            CmSocket socket = ready.poll();
            if (socket != null) {
                socket.handOver(handler);
            }
            return socket;
        }

        @Override
        public void close() {
            if (listeners.remove(this)) {
                id.destroy();
                Stream.concat(connecting.stream(), ready.stream()).toList().forEach(CmSocket::abort);
                ready.clear();
            }
        }

        private void requested(CmEvent request) {
            boolean isRequest = request.type() == CmEvent.Type.CONNECT_REQUEST;
            if (!isRequest || connecting.size() + ready.size() >= backlog) {
                if (isRequest) {
                    ((RdmaId) request.id()).foundSocketBacklogFull();
                }
                request.id().destroy();
                return;
            }
            CmSocket socket = add(request.id(), options);
            connecting.add(socket);
            socket.answer(request, connected -> {
                connecting.remove(socket);
                if (connected) {
                    ready.add(socket);
                    process.thread().post(onPending);
                }
            });
        }
    }
}
