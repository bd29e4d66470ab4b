package io.rdmasim.sim.host.rdmacm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Errno;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.cm.CmConnection;
import io.rdmasim.sim.host.cm.CmConsumer;
import io.rdmasim.sim.host.cm.CmOffer;
import io.rdmasim.sim.host.cm.CmState;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import org.jspecify.annotations.Nullable;

/**
 * An rdma_cm id of a user process, with the work that librdmacm does for it. An event is queued when the kernel raises
 * it and takes effect when the process reads it; races live in between.
 */
public final class RdmaId implements CmId {
    private static final EventType EVENT = EventType.detail(
            "rdma_cm.event",
            Field.number("local_id"),
            Field.choice("event", CmEvent.Type.values()),
            Field.number("status"));
    private static final int UNSET = -1;

    private enum State {
        IDLE,
        LISTEN,
        ADDR_QUERY,
        ADDR_RESOLVED,
        ROUTE_QUERY,
        ROUTE_RESOLVED,
        /** A passive id that the process has neither accepted nor rejected. It is told nothing more of it. */
        REQUESTED,
        CONNECT,
        DISCONNECT,
        DESTROYED
    }

    private final EventChannel channel;
    private CmEventHandler handler;
    private State state = State.IDLE;
    private int localPort;
    private int remotePort;
    private Neighbours.@Nullable Neighbour destination;
    private long pathQuery;
    private @Nullable PathRecord path;
    private @Nullable CmConnection connection;
    private @Nullable Qp qp;
    private int ackTimeout = UNSET;
    private int minRnrTimer = UNSET;

    RdmaId(EventChannel channel, CmEventHandler handler) {
        this.channel = channel;
        this.handler = handler;
    }

    @Override
    public void setHandler(CmEventHandler newHandler) {
        handler = newHandler;
    }

    @Override
    public void setAckTimeout(int timeout) {
        ackTimeout = timeout;
    }

    @Override
    public void setMinRnrTimer(int timer) {
        minRnrTimer = timer;
    }

    @Override
    public void listen(int port, int backlog) {
        require(state == State.IDLE && localPort == 0, "listen");
        channel.rdmaCm.bind(port);
        localPort = port;
        channel.rdmaCm.cm.listen(IpCmHeader.serviceId(port), new Listener(channel, this, backlog));
        state = State.LISTEN;
    }

    @Override
    public void resolveAddr(String host, int port) {
        require(state == State.IDLE, "resolve an address");
        if (localPort == 0) {
            localPort = channel.rdmaCm.bindAny();
        }
        remotePort = port;
        state = State.ADDR_QUERY;
        channel.rdmaCm.resolve(host, this::addressResolved);
    }

    @Override
    public void resolveRoute(long timeout) {
        require(state == State.ADDR_RESOLVED, "resolve a route");
        RdmaCm rdmaCm = channel.rdmaCm;
        pathQuery = rdmaCm.paths.query(
                rdmaCm.adapter.defaultPort(),
                requireNonNull(destination).gid(),
                IpCmHeader.serviceId(remotePort),
                timeout,
                new KernelEvents());
        state = State.ROUTE_QUERY;
    }

    @Override
    public QueuePair createQp(ProtectionDomain pd, QpInit init) {
        require(
                qp == null && init.type() == QpType.RC && (connection != null || destination != null) && !isDestroyed(),
                "create this queue pair");
        QpAttributes initial = connection != null
                ? connection.attributesFor(QpState.INIT)
                : QpAttributes.to(QpState.INIT)
                        .set(QpAttr.PORT, channel.rdmaCm.adapter.defaultPort().number())
                        .set(QpAttr.PKEY_INDEX, 0)
                        .set(QpAttr.ACCESS_FLAGS, 0);
        Qp created = (Qp) pd.createQp(init);
        created.modify(initial);
        qp = created;
        return created;
    }

    @Override
    public void connect(ConnParam param) {
        require(state == State.ROUTE_RESOLVED, "connect");
        RdmaCm rdmaCm = channel.rdmaCm;
        IpCmHeader header = new IpCmHeader(
                localPort,
                rdmaCm.neighbours.ownAddress(),
                requireNonNull(destination).address());
        CmOffer offer = offer(param, header.followedBy(privateData(param.privateData(), IpCmHeader.CONSUMER_BYTES)));
        connection = rdmaCm.cm.connect(
                rdmaCm.adapter.defaultPort().number(), requireNonNull(path), offer, new KernelEvents());
        path = null;
        state = State.CONNECT;
    }

    @Override
    public void accept(ConnParam param) {
        require(state == State.REQUESTED, "accept");
        CmOffer offer = offer(param, privateData(param.privateData(), CmRep.PRIVATE_DATA_BYTES));
        CmConnection requested = requireNonNull(connection);
        readyQp(requested, offer.startingPsn());
        requested.sendRep(offer);
        state = State.CONNECT;
    }

    @Override
    public void reject(byte[] privateData) {
        require(state == State.REQUESTED, "reject");
        requireNonNull(connection).sendRej(CmRej.CONSUMER_DEFINED, privateData(privateData, CmRej.PRIVATE_DATA_BYTES));
    }

    @Override
    public void disconnect() {
        require(connection != null && !isDestroyed(), "disconnect");
        failQp();
        requireNonNull(connection).disconnect();
    }

    @Override
    public void destroy() {
        require(!isDestroyed(), "destroy it again");
        RdmaCm rdmaCm = channel.rdmaCm;
        if (state == State.LISTEN) {
            rdmaCm.cm.stopListening(IpCmHeader.serviceId(localPort));
        } else if (state == State.ROUTE_QUERY) {
            rdmaCm.paths.cancel(pathQuery);
        } else if (connection != null) {
            connection.destroy();
        }
        rdmaCm.unbind(localPort);
        channel.remove(this);
        state = State.DESTROYED;
    }

    /** This id's end of a connection, if it holds a working one. */
    public @Nullable ConnectionEnd liveEnd(boolean wanted) {
        if (connection == null
                || connection.state() != CmState.ESTABLISHED
                || qp == null
                || qp.state() != QpState.RTS) {
            return null;
        }
        return new ConnectionEnd(
                channel.rdmaCm.adapter.guid(),
                connection.localId(),
                connection.remoteGuid(),
                connection.remoteId(),
                wanted);
    }

    CmEventHandler handler() {
        return handler;
    }

    boolean isDestroyed() {
        return state == State.DESTROYED;
    }

    CmConsumer adopt(CmConnection requested) {
        connection = requested;
        state = State.REQUESTED;
        return new KernelEvents();
    }

    /** Runs in the process. Destroying an id discards its unread events. */
    @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
    void deliver(CmEvent.Type type, int status, Payload privateData) {
        if (isDestroyed()) {
            return;
        }
        if (type == CmEvent.Type.REJECTED) {
            failQp();
        }
        channel.rdmaCm
                .adapter
                .recorder()
                .emit(
                        EVENT,
                        connection == null ? 0 : Integer.toUnsignedLong(connection.localId()),
                        type.ordinal(),
                        status);
        handler.onEvent(new CmEvent(type, this, status, privateData.toArray()));
    }

    private void raise(CmEvent.Type type, int status) {
        channel.thread.post(() -> deliver(type, status, Payload.EMPTY));
    }

    private void addressResolved(Neighbours.@Nullable Neighbour neighbour) {
        if (state == State.ADDR_QUERY) {
            destination = neighbour;
            state = neighbour == null ? State.IDLE : State.ADDR_RESOLVED;
            raise(
                    neighbour == null ? CmEvent.Type.ADDR_ERROR : CmEvent.Type.ADDR_RESOLVED,
                    neighbour == null ? -Errno.EHOSTUNREACH.number() : 0);
        }
    }

    /** The library's half of the handshake, when the process reads of the REP. The id may have moved on since. */
    private void finishConnecting(CmRep reply) {
        if (isDestroyed()) {
            return;
        }
        CmConnection replied = requireNonNull(connection);
        try {
            readyQp(replied, UNSET);
            replied.sendRtu();
        } catch (RdmaException e) {
            failQp();
            deliver(CmEvent.Type.CONNECT_ERROR, -e.errno().number(), Payload.EMPTY);
            return;
        }
        deliver(CmEvent.Type.ESTABLISHED, 0, reply.privateData());
    }

    /** The passive side has not named its PSN to ib_cm yet, so it gives it here. */
    private void readyQp(CmConnection from, int receivePsn) {
        Qp own = requireNonNull(qp);
        own.modify(from.attributesFor(QpState.INIT));
        own.modify(override(
                override(from.attributesFor(QpState.RTR), QpAttr.RQ_PSN, receivePsn),
                QpAttr.MIN_RNR_TIMER,
                minRnrTimer));
        own.modify(override(from.attributesFor(QpState.RTS), QpAttr.TIMEOUT, ackTimeout));
    }

    private void failQp() {
        if (qp != null && qp.state() != QpState.RESET) {
            qp.modify(QpAttributes.to(QpState.ERR));
        }
    }

    private CmOffer offer(ConnParam param, Payload privateData) {
        require(qp != null, "connect without a queue pair");
        return new CmOffer(
                requireNonNull(qp).number(),
                channel.rdmaCm.newPsn(),
                Math.min(7, param.retryCount()),
                Math.min(7, param.rnrRetryCount()),
                privateData);
    }

    private void require(boolean allowed, String action) {
        if (!allowed) {
            throw new RdmaException(Errno.EINVAL, "an id in " + state + " cannot " + action);
        }
    }

    private static QpAttributes override(QpAttributes attributes, QpAttr attribute, int value) {
        return value == UNSET ? attributes : attributes.set(attribute, value);
    }

    private static Payload privateData(byte[] bytes, int limit) {
        if (bytes.length > limit) {
            throw new RdmaException(Errno.EINVAL, "this message carries at most " + limit + " bytes of private data");
        }
        return Payload.wrap(bytes.clone());
    }

    /** Turns what the layers below report into events for the process. */
    private final class KernelEvents implements CmConsumer, PathClient.Listener {
        @Override
        public void pathFound(PathRecord found) {
            path = found;
            state = State.ROUTE_RESOLVED;
            raise(CmEvent.Type.ROUTE_RESOLVED, 0);
        }

        @Override
        public void pathFailed(Errno error) {
            state = State.ADDR_RESOLVED;
            raise(CmEvent.Type.ROUTE_ERROR, -error.number());
        }

        @Override
        public void replied(CmRep reply) {
            requireNonNull(connection).promiseMra();
            channel.thread.post(() -> finishConnecting(reply));
        }

        @Override
        public void established() {
            raise(CmEvent.Type.ESTABLISHED, 0);
        }

        @Override
        public void rejected(CmRej reject) {
            if (state == State.CONNECT) {
                channel.thread.post(() -> deliver(CmEvent.Type.REJECTED, reject.reason(), reject.privateData()));
            }
        }

        @Override
        public void unreachable() {
            raise(CmEvent.Type.UNREACHABLE, -Errno.ETIMEDOUT.number());
        }

        @Override
        public void disconnected(boolean timedOut) {
            if (state == State.CONNECT) {
                state = State.DISCONNECT;
                raise(CmEvent.Type.DISCONNECTED, timedOut ? -Errno.ETIMEDOUT.number() : 0);
            }
        }

        @Override
        public void timewaitEnded() {
            if (state == State.DISCONNECT) {
                raise(CmEvent.Type.TIMEWAIT_EXIT, 0);
            }
        }
    }
}
