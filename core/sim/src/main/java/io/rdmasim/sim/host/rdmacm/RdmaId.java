package io.rdmasim.sim.host.rdmacm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.host.verbs.Pd;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An rdma_cm id, together with the work that librdmacm does for it. This class holds the state that all port spaces
 * share. An event is queued when the kernel raises it and takes effect when the process reads it, so the state can change in
 * between.
 */
public abstract sealed class RdmaId implements CmId permits ConnectedId, DatagramId {
    /** The final events, after which an id can only be destroyed. */
    private static final List<CmEvent.Type> LAST_EVENTS = List.of(
            CmEvent.Type.REJECTED,
            CmEvent.Type.UNREACHABLE,
            CmEvent.Type.CONNECT_ERROR,
            CmEvent.Type.TIMEWAIT_EXIT,
            CmEvent.Type.DEVICE_REMOVAL);

    enum State {
        IDLE,
        LISTEN,
        ADDR_QUERY,
        ADDR_RESOLVED,
        ROUTE_QUERY,
        ROUTE_RESOLVED,
        /** A passive id that the process has not accepted yet. It gets no further events in this state. */
        REQUESTED,
        CONNECT,
        DISCONNECT,
        DEVICE_REMOVED,
        DESTROYED
    }

    /** The addresses of an id that has a peer: its source address, its destination address and the destination's GID. */
    record Target(Gid source, Gid address, Gid gid) {}

    IdChannel channel;

    // The id's neighbours in its channel's IdList.
    @Nullable
    RdmaId older;

    @Nullable
    RdmaId newer;

    final int startingPsn;

    /** The adapter that the id uses. Until the id is bound, this is its channel's default adapter. */
    CmaDevice device;

    State state = State.IDLE;

    @Nullable
    Qp qp;

    /** The QP that a real program has named in its REQ or REP. It stays the program's, and the id only watches it. */
    @Nullable
    Qp namedQp;

    final ServiceSpace space;
    final Binding binding = new Binding(this);

    private final long madeAt;
    private CmEventHandler handler;
    private long deadSince = Time.NEVER;

    /** The {@link Address} that an active id has been asked to reach. */
    long peer = Address.NONE;

    /** Whether the id is tied to {@link #device}, so that neither routing nor a wildcard listen uses another. */
    boolean hasSource;

    int remotePort;

    @Nullable
    Target target;

    @Nullable
    PathRecord path;

    int typeOfService;
    /** Held by an active id from its address query until its owner has a working connection. */
    @Nullable
    SetUpTimes setUp;

    /** Held by a listener. */
    @Nullable
    Backlog backlog;

    /** Cancels the route query that is under way. */
    @Nullable
    Runnable cancelQuery;

    RdmaId(IdChannel channel, CmaDevice device, ServiceSpace space, CmEventHandler handler) {
        this.device = device;
        hasSource = !channel.spansAdapters();
        this.channel = channel;
        this.space = space;
        this.handler = handler;
        startingPsn = device.newPsn();
        madeAt = device.adapter.clock().now();
    }

    abstract void startListening(CmaDevice on, long serviceId);

    abstract void stopListening(CmaDevice on, long serviceId);

    /** Releases all that the id holds in the layers below, and notifies the peer. */
    abstract void letGo();

    /** Returns the attributes that the id has without a peer, as cma_ib_init_qp_attr does. */
    abstract QpAttributes initialAttributes(QpState next);

    /** Refuses the peer's request or reply, if the state allows that. */
    abstract void tryToReject();

    /** Returns the ACK timeout that the process has set, or 0 if it has set none. */
    abstract int ackTimeout();

    /** Returns the ib_cm id that traces show, or 0 if there is none. */
    abstract int localId();

    /** Returns what ib_cm knows of the id's connection. */
    abstract Side below();

    /** This id's end of a connection at {@code time}, if it holds an established one. */
    public abstract @Nullable ConnectionEnd liveEnd(long time, boolean wanted, boolean neverLost);

    /** Records what the id waits for, if it is an attempt to connect that has long been waiting. */
    public final void recordIfWaiting(int app) {
        WaitEvent.Step step = switch (state) {
            case ADDR_QUERY -> WaitEvent.Step.ADDRESS;
            case ROUTE_QUERY -> WaitEvent.Step.ROUTE;
            default -> awaitsReply() ? WaitEvent.Step.REPLY : null;
        };
        if (step != null && setUp != null) {
            setUp.recordIfWaiting(app, step);
        }
    }

    /** Tells whether the id has sent a REQ that has got no REP. */
    boolean awaitsReply() {
        return false;
    }

    /** False for a datagram id, which only looks up an address. */
    public final boolean isForConnection() {
        return this instanceof ConnectedId;
    }

    /** Describes this end of the connection for events. This works even after the id has been destroyed. */
    public final Side side() {
        Side cm = below();
        Qp used = usedQp();
        Side own = used == null ? cm : used.side();
        return new Side(
                peer == Address.NONE ? cm.peer() : peer,
                localId(),
                cm.remoteId(),
                own.qpn(),
                cm.peerQpn(),
                madeAt,
                Math.max(madeAt, used == null ? 0 : own.heard()));
    }

    @Override
    public final void setHandler(CmEventHandler newHandler) {
        handler = newHandler;
    }

    @Override
    public final void bindAddr(String address) {
        require(state == State.IDLE && binding.port == 0, "be bound");
        CmaDevice found = channel.rdmaCm.deviceWith(address);
        if (found == null) {
            throw new RdmaException(Errno.EADDRNOTAVAIL, "no adapter of this machine has the address " + address);
        }
        device = found;
        hasSource = true;
    }

    @Override
    public final void setTypeOfService(int tos) {
        require(!isDestroyed() && tos >= 0 && tos <= TrafficClass.MAX, "take the type of service %s", tos);
        typeOfService = tos;
    }

    @Override
    public final Device device() {
        require(isBound() || (hasSource && !isDestroyed()), "name its device");
        return channel.contexts.apply(device.adapter);
    }

    /** Returns the recorder of the adapter that the id uses. */
    public final Recorder recorder() {
        return device.adapter.recorder();
    }

    @Override
    public final void listen(int port, int wantedBacklog) {
        require(state == State.IDLE && binding.port == 0, "listen");
        if (port < 1 || port > 0xffff) {
            throw new RdmaException(Errno.EINVAL, "there is no port " + port);
        }
        if (!binding.isUnused(candidates(), port)) {
            throw new RdmaException(Errno.EADDRINUSE, "port " + port + " is in use");
        }
        binding.take(candidates(), port);
        listenOnBoundPort(wantedBacklog);
    }

    final void listenOnBoundPort(int wantedBacklog) {
        backlog = new Backlog(this, wantedBacklog);
        state = State.LISTEN;
        binding.listen();
    }

    @Override
    public final void resolveAddr(String host, int port, long timeout) {
        require(state == State.IDLE && port >= 0 && port <= 0xffff && timeout >= 0, "resolve this address");
        Resolver.resolveAddress(this, channel.rdmaCm.addressOf(host), port, timeout);
    }

    @Override
    public final void resolveRoute(long timeout) {
        require(state == State.ADDR_RESOLVED, "resolve a route");
        Resolver.resolveRoute(this, timeout);
    }

    @Override
    public final void destroy() {
        if (isDestroyed()) {
            throw new RdmaException(Errno.EINVAL, "the id was destroyed");
        }
        if (state != State.DEVICE_REMOVED) {
            release();
        }
        channel.remove(this);
        state = State.DESTROYED;
    }

    final boolean isDestroyed() {
        return state == State.DESTROYED;
    }

    /** Whether it has been given a device, by resolving an address or by a request. */
    final boolean isBound() {
        return state != State.IDLE
                && state != State.LISTEN
                && state != State.ADDR_QUERY
                && state != State.DEVICE_REMOVED
                && !isDestroyed();
    }

    /** Whether it has a device, as an id that is bound to an address has before it resolves anything. */
    final boolean hasDevice() {
        return isBound() || (hasSource && state != State.DEVICE_REMOVED && !isDestroyed());
    }

    /** Returns the QP that carries the id's connection, whoever moves it through its states. */
    final @Nullable Qp usedQp() {
        return qp == null ? namedQp : qp;
    }

    /** Whether the id has a live QP. Destroying the QP itself stands for rdma_destroy_qp. */
    final boolean hasQp() {
        return qp != null && !qp.isDestroyed();
    }

    final Qp newQp(ProtectionDomain pd, QpInit init) {
        if (pd instanceof Pd own && own.adapter() != device.adapter) {
            throw new RdmaException(
                    Errno.EINVAL,
                    "the id uses " + device.adapter.attributes().name()
                            + ", and the protection domain is of another adapter");
        }
        return (Qp) pd.createQp(init);
    }

    final void deviceRemoved(CmaDevice removed) {
        if (backlog != null) {
            backlog.refuse(request -> request.device == removed);
        }
        if (device == removed && (channel.losesIdleIds() ? hasDevice() : isBound())) {
            raise(CmEvent.Type.DEVICE_REMOVAL, 0);
            release();
            state = State.DEVICE_REMOVED;
        }
    }

    final void addressChanged() {
        if (isBound()) {
            raise(CmEvent.Type.ADDR_CHANGE, 0);
        }
    }

    /** Returns the resolved path of a REQ or a SIDR_REQ. */
    final PathRecord path() {
        return requireNonNull(path);
    }

    final IpCmHeader header() {
        Target to = requireNonNull(target);
        return new IpCmHeader(binding.port, to.source, to.address);
    }

    final Payload withHeader(ConnParam param, int messageBytes) {
        return space == ServiceSpace.SDP
                ? privateData(param.privateData(), messageBytes)
                : header().followedBy(privateData(param.privateData(), messageBytes - IpCmHeader.BYTES));
    }

    /** Records that the listening socket has no room for this id's request. */
    public final void foundSocketBacklogFull() {
        IdEvents.socketBacklogFull(this);
    }

    /** Notes that the owner has a working connection, and records where the time went if that took long. */
    public final void proved() {
        if (setUp != null) {
            setUp.recordIfSlow();
        }
        setUp = null;
    }

    /** Records where the time went, for an attempt that its owner has stopped waiting for. */
    public final void timedOut() {
        if (setUp != null) {
            setUp.recordTimeout();
        }
    }

    final void awaits(Stage next) {
        if (setUp != null) {
            setUp.enter(next);
        }
    }

    /** Gives a passive id the addresses of the request that {@code listener} has received from {@code peerGid}. */
    final void addressFrom(RdmaId listener, IpCmHeader header, Gid peerGid) {
        binding.port = listener.binding.port;
        remotePort = header.sourcePort();
        target = new Target(header.destination(), header.source(), peerGid);
    }

    /** Returns the backlog of an id that listens. */
    final Backlog backlog() {
        return requireNonNull(backlog);
    }

    /** Returns the listener's unread requests, oldest first. Any other id has none. */
    final List<RdmaId> unreadRequests() {
        return backlog == null ? List.of() : backlog.requests();
    }

    /** Returns when the process read the id's final event, or {@link Time#NEVER} if it has not. */
    final long deadSince() {
        return deadSince;
    }

    final CmEventHandler handler() {
        return handler;
    }

    final void raise(CmEvent.Type type, int status) {
        raise(type, status, () -> deliver(type, status, emptyParam(), null));
    }

    /**
     * Queues an event unless the id awaits acceptance. {@code read} runs when the process reads it, and delivers it.
     */
    final void raise(CmEvent.Type type, int status, Runnable read) {
        IdEvents.raised(this, type, status);
        if (state != State.REQUESTED) {
            channel.queue(this, read);
        }
    }

    final void deliver(CmEvent.Type type, int status, ConnParam param, CmEvent.@Nullable Destination datagrams) {
        deliver(handler, new CmEvent(type, this, status, param, datagrams));
    }

    final void deliver(CmEventHandler to, CmEvent event) {
        IdEvents.read(this, event);
        if (LAST_EVENTS.contains(event.type())) {
            deadSince = Math.min(deadSince, device.adapter.clock().now());
        }
        to.onEvent(event);
    }

    /** Refuses an action that is not allowed. Its description has a number in it, which is formatted only if the action is refused. */
    final void require(boolean allowed, String action, int number) {
        require(allowed, allowed ? action : action.replace("%s", Integer.toString(number)));
    }

    final void require(boolean allowed, String action) {
        if (state == State.DEVICE_REMOVED) {
            throw new RdmaException(Errno.EIO, "the id's adapter was removed");
        }
        if (!allowed) {
            throw new RdmaException(Errno.EINVAL, "a " + space + " id in " + state + " cannot " + action);
        }
    }

    static ConnParam emptyParam() {
        return new ConnParam()
                .responderResources(0)
                .initiatorDepth(0)
                .retryCount(0)
                .rnrRetryCount(0);
    }

    static Payload privateData(byte[] bytes, int limit) {
        if (bytes.length > limit) {
            throw new RdmaException(Errno.EINVAL, "this message carries at most " + limit + " bytes of private data");
        }
        return Payload.wrap(bytes.clone());
    }

    private void release() {
        if (setUp != null) {
            setUp.stop();
        }
        if (backlog != null) {
            binding.stopListening();
            backlog.refuse(request -> true);
        }
        if (cancelQuery != null) {
            cancelQuery.run();
        }
        letGo();
        binding.release();
    }

    /** Returns the adapters that the id may use: the one that it is tied to, or else all. */
    final List<CmaDevice> candidates() {
        return hasSource ? device.alone : channel.rdmaCm.devices;
    }
}
