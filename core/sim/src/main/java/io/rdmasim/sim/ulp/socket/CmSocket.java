package io.rdmasim.sim.ulp.socket;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SocketHandler;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.StreamSocket;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.SocketLayer;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.verbs.Mr;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Manages a socket's rdma_cm connection, from address resolution until the id is destroyed. A subclass adds the
 * protocol that runs over it.
 */
public abstract class CmSocket implements StreamSocket, SocketLayer.Connection {
    static final long RESOLVE_TIMEOUT = 2 * SECOND;

    private static final int PAGE = 4096;

    private enum State {
        CONNECTING,
        OPEN,
        /** The socket's QP has been destroyed. Bytes that had arrived may still be read. */
        RELEASED
    }

    private record Queues(QueuePair qp, CompletionQueue cq, CompletionChannel channel) {}

    private final SocketTable table;
    private final CmId id;
    private final SocketOptions options;
    private final Set<MemoryRegion> regions = new LinkedHashSet<>();

    private State state = State.CONNECTING;
    private @Nullable Queues queues;
    private @Nullable SocketHandler handler;
    private @Nullable Errno error;

    /** On the passive side, the callback that is told whether the connection was established. It is null afterwards. */
    private @Nullable Consumer<Boolean> listener;

    private boolean wasOpen;
    private boolean closed;
    private boolean peerHasDisconnected;
    private boolean idGone;
    private boolean readableDue;

    protected CmSocket(SocketTable table, CmId id, SocketOptions options) {
        this.table = table;
        this.id = id;
        this.options = options;
        id.setHandler(event -> orFail(() -> onEvent(event)));
    }

    protected abstract QpCapacity capacity();

    /** Registers buffers and posts receives. Returns the private data. */
    protected abstract byte[] prepare(boolean active);

    /** Takes the peer's private data. EPROTO if it is not this protocol's. */
    protected abstract void readPeerData(ByteBuffer peerData, boolean active);

    /** A work request has succeeded. */
    protected abstract void completed(WorkCompletion completion);

    /** Does any sending, credit updating or closing that has become possible. */
    protected abstract void progress();

    /** The peer's DREQ has come, or a work request has failed. */
    protected abstract void connectionLost(Errno cause);

    /** Starts the protocol's close, when the process closes an open socket. */
    protected abstract void startClosing(boolean abortive);

    /** Whether the id is kept until the peer has answered the DREQ. */
    protected abstract boolean awaitsDrep();

    @Override
    public final CmId id() {
        return id;
    }

    @Override
    public final void close() {
        end(false);
    }

    @Override
    public final void abort() {
        end(true);
    }

    final void connect(SocketHandler owner) {
        handler = owner;
    }

    final void answer(CmEvent request, Consumer<Boolean> outcome) {
        listener = outcome;
        orFail(() -> {
            ConnParam param = open(false);
            readPeerData(ByteBuffer.wrap(request.privateData()), false);
            whileConnecting(() -> id.accept(param));
        });
    }

    final void handOver(SocketHandler owner) {
        handler = owner;
        Errno failure = error;
        if (failure == null) {
            tellReadable();
        } else {
            tell(to -> to.failed(this, failure));
        }
    }

    protected final QueuePair qp() {
        return requireNonNull(queues).qp;
    }

    protected final boolean isOpen() {
        return state == State.OPEN;
    }

    protected final boolean isClosed() {
        return closed;
    }

    public final Mr register(long bytes, int access) {
        Mr region = (Mr) table.pd().regMr(bytes, access);
        regions.add(region);
        return region;
    }

    public final void deregister(MemoryRegion region) {
        if (regions.remove(region)) {
            region.deregister();
        }
    }

    /** Charges the process for a copy, and returns when that will be done. */
    public final long copy(int bytes) {
        AppThread thread = table.process.thread();
        thread.occupy(table.process.ibDevice().cpu().time(Cost.COPY_PAGE) * bytes / PAGE);
        return thread.freeAt();
    }

    /** Runs a callback in the process, unless the socket has been closed by then. */
    public final void inProcess(Runnable callback) {
        table.process.thread().post(() -> {
            if (!closed) {
                callback.run();
            }
        });
    }

    public final void tellReadable() {
        if (!readableDue && handler != null) {
            readableDue = true;
            tell(to -> {
                readableDue = false;
                if (error == null) {
                    to.readable(this);
                }
            });
        }
    }

    public final void tellWritable() {
        tell(to -> {
            if (error == null) {
                to.writable(this);
            }
        });
    }

    /** Throws if the socket cannot send or receive because it is closed, has failed or was never connected. */
    protected final void requireUsable() {
        Errno refusal = closed ? Errno.EBADF : error != null ? error : wasOpen ? null : Errno.ENOTCONN;
        if (refusal != null) {
            throw new RdmaException(refusal, refusal.description());
        }
    }

    protected final void advance() {
        if (state == State.OPEN) {
            orFail(this::progress);
        }
    }

    protected final void fail(Errno cause) {
        if (state != State.RELEASED) {
            error = cause;
            tell(to -> to.failed(this, cause));
            release();
        }
    }

    protected final void release() {
        if (state == State.RELEASED) {
            return;
        }
        state = State.RELEASED;
        notifyListener(false);
        if (queues != null) {
            queues.qp.destroy();
            queues.cq.destroy();
            queues.channel.destroy();
        }
        List.copyOf(regions).forEach(this::deregister);
        if (!(wasOpen && awaitsDrep() && disconnect())) {
            table.afterCosts(this::destroyId);
        }
    }

    /** Disconnects, and returns whether the peer's DREP is still to come. */
    private boolean disconnect() {
        try {
            id.disconnect();
            return !peerHasDisconnected;
        } catch (RdmaException removed) {
            return false;
        }
    }

    private void destroyId() {
        if (!idGone) {
            idGone = true;
            id.destroy();
            tellIfClosed();
            table.remove(this);
        }
    }

    private void end(boolean abortive) {
        if (closed) {
            return;
        }
        closed = true;
        if (state == State.OPEN) {
            orFail(() -> startClosing(abortive));
            advance();
        } else {
            tellIfClosed();
            release();
        }
    }

    private void tellIfClosed() {
        SocketHandler owner = handler;
        if (closed && idGone && owner != null) {
            table.process.thread().post(() -> owner.closed(this));
        }
    }

    private void onEvent(CmEvent event) {
        if (state == State.RELEASED) {
            if (awaitsDrep()) {
                destroyId();
            }
            return;
        }
        switch (event.type()) {
            case ADDR_RESOLVED -> id.resolveRoute(RESOLVE_TIMEOUT);
            case ROUTE_RESOLVED -> {
                ConnParam param = open(true);
                whileConnecting(() -> id.connect(param));
            }
            case ESTABLISHED -> established(event);
            case DISCONNECTED, REJECTED, UNREACHABLE -> ended(event.type());
            case ADDR_ERROR -> fail(Errno.EHOSTUNREACH);
            case ROUTE_ERROR -> fail(Errno.ENETUNREACH);
            case CONNECT_ERROR, CONNECT_RESPONSE -> fail(Errno.EPROTO);
            case DEVICE_REMOVAL -> fail(Errno.ENODEV);
            case ADDR_CHANGE -> fail(Errno.ENETRESET);
            case CONNECT_REQUEST, MULTICAST_JOIN, MULTICAST_ERROR, TIMEWAIT_EXIT -> {}
        }
    }

    /**
     * Handles a disconnect, a rejection or a timeout. DISCONNECTED can overtake the last completions, so they are
     * handled first.
     */
    private void ended(CmEvent.Type how) {
        peerHasDisconnected = true;
        if (how == CmEvent.Type.DISCONNECTED) {
            drain(requireNonNull(queues).cq);
        }
        if (state == State.OPEN) {
            connectionLost(Errno.ECONNRESET);
        } else {
            fail(how == CmEvent.Type.UNREACHABLE ? Errno.ETIMEDOUT : Errno.ECONNREFUSED);
        }
    }

    private ConnParam open(boolean active) {
        Device device = table.device();
        QpCapacity capacity = capacity();
        CompletionChannel channel = device.createChannel(ready -> orFail(() -> {
            drain(ready);
            advance();
        }));
        CompletionQueue cq = device.createCq(capacity.maxSend() + capacity.maxRecv(), channel);
        try {
            queues = new Queues(id.createQp(table.pd(), QpInit.of(QpType.RC, cq, capacity)), cq, channel);
        } catch (RdmaException refused) {
            cq.destroy();
            channel.destroy();
            throw refused;
        }
        cq.requestNotify();
        return new ConnParam().retryCount(options.retryCount()).privateData(prepare(active));
    }

    private void whileConnecting(Runnable call) {
        table.afterCosts(() -> {
            if (state == State.CONNECTING) {
                orFail(call);
            }
        });
    }

    private void established(CmEvent event) {
        if (state == State.CONNECTING) {
            if (listener == null) {
                readPeerData(ByteBuffer.wrap(event.privateData()), true);
                tell(to -> to.connected(this));
            }
            becomeOpen();
            advance();
        }
    }

    private void becomeOpen() {
        state = State.OPEN;
        wasOpen = true;
        notifyListener(true);
    }

    private void notifyListener(boolean connected) {
        Consumer<Boolean> waiting = listener;
        listener = null;
        if (waiting != null) {
            waiting.accept(connected);
        }
    }

    private void drain(CompletionQueue cq) {
        cq.requestNotify();
        while (state != State.RELEASED) {
            WorkCompletion completion = cq.poll();
            if (completion == null) {
                return;
            }
            if (completion.status() == WcStatus.SUCCESS) {
                openOnFirstData();
                completed(completion);
            } else if (state == State.OPEN) {
                connectionLost(completion.status() == WcStatus.RETRY_EXC_ERR ? Errno.ETIMEDOUT : Errno.ECONNRESET);
            }
        }
    }

    /** Opens a connecting socket when data arrives, because the RTU may be lost or still on its way. */
    private void openOnFirstData() {
        if (state == State.CONNECTING) {
            becomeOpen();
            try {
                id.notifyEstablished();
            } catch (RdmaException alreadyPast) {
                // The kernel has already received the RTU or a later message, and that event will follow.
            }
        }
    }

    private void tell(Consumer<SocketHandler> news) {
        SocketHandler owner = handler;
        if (owner != null) {
            inProcess(() -> news.accept(owner));
        }
    }

    private void orFail(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException refused) {
            fail(refused.errno());
        }
    }
}
