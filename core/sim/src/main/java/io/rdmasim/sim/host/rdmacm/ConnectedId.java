package io.rdmasim.sim.host.rdmacm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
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
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.host.cm.CmConnection;
import io.rdmasim.sim.host.cm.CmConsumer;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Qpn;
import org.jspecify.annotations.Nullable;

/** An id for one RC connection, from either side. */
final class ConnectedId extends RdmaId {
    private static final int UNSET = -1;
    private static final int MOST_RETRIES = 7;

    /** A process that is busy for this long is doing more than handling one event. */
    private static final long LONG_BUSY = Time.MILLISECOND;

    private @Nullable CmConnection connection;
    private byte ackTimeout = UNSET;
    private byte minRnrTimer = UNSET;

    ConnectedId(IdChannel channel, CmaDevice device, ServiceSpace space, CmEventHandler handler) {
        super(channel, device, space, handler);
    }

    @Override
    public void setAckTimeout(int timeout) {
        require(timeout >= 0 && timeout <= 31, "take an ACK timeout of %s", timeout);
        ackTimeout = (byte) timeout;
    }

    @Override
    public void setMinRnrTimer(int timer) {
        require(timer >= 0 && timer <= 31, "take an RNR timer of %s", timer);
        minRnrTimer = (byte) timer;
    }

    @Override
    public QueuePair createQp(ProtectionDomain pd, QpInit init) {
        require(!hasQp() && init.type() == QpType.RC, "create this queue pair");
        QpAttributes initial = attributesFor(QpState.INIT);
        Qp created = newQp(pd, init);
        created.modify(initial);
        qp = created;
        return created;
    }

    @Override
    public QpAttributes attributesFor(QpState next) {
        require(isBound() && (connection != null || next == QpState.INIT), "give these attributes");
        if (connection == null) {
            return initialAttributes(next);
        }
        QpAttributes attributes = connection.attributesFor(next);
        if (next == QpState.RTR) {
            override(attributes.set(QpAttr.RQ_PSN, startingPsn), QpAttr.MIN_RNR_TIMER, minRnrTimer);
        } else if (next == QpState.RTS) {
            override(attributes, QpAttr.TIMEOUT, ackTimeout);
        }
        return attributes;
    }

    @Override
    public void connect(ConnParam param) {
        require(state == State.ROUTE_RESOLVED, "connect");
        sendReq(terms(param, ConnParam.MOST, ConnParam.MOST), param);
    }

    void sendReq(CmTerms terms, ConnParam param) {
        connection = device.cm.connect(path(), terms, withHeader(param, CmReq.PRIVATE_DATA_BYTES), new KernelEvents());
        state = State.CONNECT;
        awaits(Stage.REPLY);
        if (!channel.showsRoutes()) {
            path = null;
            target = null;
        }
    }

    /**
     * Accepts the request. Like librdmacm, it moves the QP to RTS first, and tries to reject if the REP cannot be sent.
     */
    @Override
    public void accept(ConnParam param) {
        require(state == State.REQUESTED, "accept");
        CmConnection requested = requireNonNull(connection);
        CmTerms terms = terms(
                param,
                /* responderResources= */ requested.remote().initiatorDepth(),
                /* initiatorDepth= */ requested.remote().responderResources());
        Payload data = privateData(param.privateData(), CmRep.PRIVATE_DATA_BYTES);
        readyQp(terms.responderResources(), terms.initiatorDepth());
        try {
            sendRep(terms, data);
        } catch (RdmaException refused) {
            tryToReject();
            throw refused;
        }
    }

    void sendRep(CmTerms terms, Payload privateData) {
        connection("accept").sendRep(terms, privateData);
        state = State.CONNECT;
    }

    @Override
    public void reject(byte[] privateData) {
        reject(CmRej.CONSUMER_DEFINED, privateData);
    }

    void reject(int reason, byte[] privateData) {
        connection("reject").reject(reason, privateData(privateData, CmRej.PRIVATE_DATA_BYTES));
    }

    @Override
    public void establish() {
        require(!hasQp(), "be established by hand, as it has a queue pair");
        connection("be established").sendRtu();
    }

    @Override
    public void notifyEstablished() {
        connection("be established").notifyEstablished();
    }

    @Override
    public void disconnect() {
        CmConnection existing = connection("disconnect");
        connectionEnded();
        failQp();
        existing.disconnect();
    }

    @Override
    public void joinMulticast(String group) {
        require(false, "join a group");
    }

    @Override
    public void leaveMulticast(String group) {
        require(false, "leave a group");
    }

    @Override
    public @Nullable ConnectionEnd liveEnd(long time, boolean wanted, boolean neverLost) {
        Qp used = usedQp();
        if (connection == null
                || connection.state() != CmState.ESTABLISHED
                || (used != null && used.state() != QpState.RTS)) {
            return null;
        }
        return new ConnectionEnd(
                device.adapter.guid(),
                connection.localId(),
                connection.remoteGuid(),
                connection.remoteId(),
                wanted,
                neverLost,
                used == null ? 0 : used.number(),
                used == null ? 0 : used.destQpn(),
                time - side().heard(),
                used == null ? 0 : used.queues().stalledFor(time));
    }

    @Override
    boolean awaitsReply() {
        return connection != null && connection.state().awaitsRep();
    }

    boolean hasConnection() {
        return connection != null;
    }

    @Override
    QpAttributes initialAttributes(QpState next) {
        return QpAttributes.to(next)
                .set(QpAttr.PORT, device.adapter.defaultPort().port().number())
                .set(QpAttr.PKEY_INDEX, 0)
                .set(QpAttr.ACCESS_FLAGS, 0);
    }

    @Override
    void tryToReject() {
        if (connection != null) {
            connection.tryToReject();
        }
    }

    @Override
    void startListening(CmaDevice on, long serviceId) {
        on.cm.listen(serviceId, (requested, request) -> {
            ConnectedId listener = on.listenerFor(serviceId, ConnectedId.class, request.privateData());
            if (listener == null) {
                requested.tryToReject();
                return null;
            }
            return listener.requested(on, requested, request);
        });
    }

    @Override
    void stopListening(CmaDevice on, long serviceId) {
        on.cm.stopListening(serviceId);
    }

    @Override
    void letGo() {
        connectionEnded();
        if (connection != null) {
            if (connection.state().awaitsRep() && setUp != null) {
                setUp.recordWithdrawal();
            }
            connection.destroy();
        }
    }

    @Override
    int ackTimeout() {
        return Math.max(0, ackTimeout);
    }

    @Override
    Side below() {
        return connection == null ? Side.UNKNOWN : connection.side();
    }

    @Override
    int localId() {
        return connection == null ? 0 : connection.localId();
    }

    private @Nullable CmConsumer requested(CmaDevice on, CmConnection requested, CmReq request) {
        if (!backlog().hasRoom()) {
            return null;
        }
        ConnectedId id = new ConnectedId(channel, on, space, handler());
        id.connection = requested;
        Payload data = request.privateData();
        if (space != ServiceSpace.SDP) {
            id.addressFrom(this, IpCmHeader.decode(data), request.path().localGid());
        }
        if (channel.showsRoutes()) {
            id.path = request.pathOfReceiver();
        } else {
            id.target = null;
        }
        backlog()
                .announce(
                        id,
                        asSeenHere(request.terms(), space == ServiceSpace.SDP ? data : IpCmHeader.consumerData(data)));
        requested.promiseMra();
        return id.new KernelEvents();
    }

    /**
     * Does librdmacm's part of the handshake when the process reads the REP's event: moves the QP to RTS and sends the
     * RTU. This can fail, because the connection's state may have changed since the REP arrived.
     */
    private void finishConnecting(CmRep reply) {
        ConnParam param = asSeenHere(reply.terms(), reply.privateData());
        awaits(Stage.DATA);
        if (!hasQp()) {
            deliver(CmEvent.Type.CONNECT_RESPONSE, 0, param, null);
            return;
        }
        try {
            readyQp(UNSET, UNSET);
            connection("be established").sendRtu();
        } catch (RdmaException e) {
            failQp();
            IdEvents.error(this, CmEvent.Type.CONNECT_ERROR, -e.errno().number());
            deliver(CmEvent.Type.CONNECT_ERROR, -e.errno().number(), emptyParam(), null);
            return;
        }
        deliver(CmEvent.Type.ESTABLISHED, 0, param, null);
    }

    private void readyQp(int responderResources, int initiatorDepth) {
        if (hasQp()) {
            Qp own = requireNonNull(qp);
            own.modify(attributesFor(QpState.INIT));
            own.modify(override(attributesFor(QpState.RTR), QpAttr.MAX_DEST_RD_ATOMIC, responderResources));
            own.modify(override(attributesFor(QpState.RTS), QpAttr.MAX_QP_RD_ATOMIC, initiatorDepth));
        }
    }

    private void connectionEnded() {
        Qp used = usedQp();
        if (used != null) {
            used.disconnected();
        }
    }

    /** Records that the process has been too busy to see the peer's last packet, if that is so. */
    private void noteIfUnheeded() {
        Recorder recorder = recorder();
        long busySince = channel.thread.busySince();
        if (busySince <= recorder.now() - LONG_BUSY && side().heard() >= busySince) {
            recorder.emit(new RdmaCmEvent.Unheeded(
                    recorder.now(), recorder.node(), busySince, channel.requestsWhileBusy(), side()));
        }
    }

    private void failQp() {
        if (qp != null && qp.state() != QpState.RESET) {
            qp.modify(QpAttributes.to(QpState.ERR));
        }
    }

    /**
     * Builds the parameters of a REQ or a REP. {@code responderResources} and {@code initiatorDepth} replace {@link
     * ConnParam#MOST}, up to the device's limit.
     */
    private CmTerms terms(ConnParam param, int responderResources, int initiatorDepth) {
        Qp own = hasQp() ? qp : null;
        require(
                own != null || (param.qpNumber() > Qpn.GSI && param.qpNumber() <= Qpn.MAX),
                "connect without a queue pair or the number of one");
        require(param.retryCount() >= 0 && param.rnrRetryCount() >= 0, "take a negative retry count");
        return terms(
                param,
                own == null ? param.qpNumber() : own.number(),
                startingPsn,
                depth(param.responderResources(), responderResources),
                depth(param.initiatorDepth(), initiatorDepth),
                own == null ? param.srq() : own.queues().usesSrq());
    }

    static CmTerms terms(ConnParam param, int qpn, int psn, int responderResources, int initiatorDepth, boolean srq) {
        return new CmTerms(
                qpn,
                psn,
                responderResources,
                initiatorDepth,
                Math.min(MOST_RETRIES, param.retryCount()),
                Math.min(MOST_RETRIES, param.rnrRetryCount()),
                param.flowControl(),
                srq);
    }

    private int depth(int wanted, int most) {
        int limit = device.adapter.attributes().maxRdAtomic();
        require(wanted == ConnParam.MOST || (wanted >= 0 && wanted <= limit), "have %s READs outstanding", wanted);
        return wanted == ConnParam.MOST ? Math.min(most, limit) : wanted;
    }

    private CmConnection connection(String action) {
        require(connection != null && !isDestroyed(), action);
        return requireNonNull(connection);
    }

    /** Converts the peer's parameters to this side's view, swapping initiator depth and responder resources. */
    private static ConnParam asSeenHere(CmTerms terms, Payload privateData) {
        return new ConnParam()
                .privateData(privateData.toArray())
                .responderResources(terms.initiatorDepth())
                .initiatorDepth(terms.responderResources())
                .retryCount(terms.retryCount())
                .rnrRetryCount(terms.rnrRetryCount())
                .flowControl(terms.flowControl())
                .srq(terms.srq())
                .qpNumber(terms.qpn());
    }

    private static QpAttributes override(QpAttributes attributes, QpAttr attribute, int value) {
        return value == UNSET ? attributes : attributes.set(attribute, value);
    }

    /** Turns what ib_cm reports into events for the process. */
    private final class KernelEvents implements CmConsumer {
        @Override
        public void replied(CmRep reply) {
            requireNonNull(connection).promiseMra();
            awaits(Stage.OWNER);
            raise(CmEvent.Type.CONNECT_RESPONSE, 0, () -> finishConnecting(reply));
        }

        @Override
        public void established() {
            raise(CmEvent.Type.ESTABLISHED, 0);
        }

        @Override
        public void rejected(CmRej reject) {
            connectionEnded();
            if (state == State.DISCONNECT) {
                return;
            }
            raise(CmEvent.Type.REJECTED, reject.reason(), () -> {
                failQp();
                deliver(
                        CmEvent.Type.REJECTED,
                        reject.reason(),
                        emptyParam().privateData(reject.privateData().toArray()),
                        null);
            });
        }

        @Override
        public void unreachable() {
            connectionEnded();
            raise(CmEvent.Type.UNREACHABLE, -Errno.ETIMEDOUT.number());
        }

        @Override
        public void disconnected(boolean timedOut) {
            connectionEnded();
            if (state == State.CONNECT) {
                noteIfUnheeded();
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
