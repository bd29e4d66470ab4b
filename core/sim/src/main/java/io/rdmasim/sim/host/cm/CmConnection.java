package io.rdmasim.sim.host.cm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.mad.MadAddress;
import io.rdmasim.sim.host.mad.Resender;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.wire.CmDrep;
import io.rdmasim.sim.wire.CmDreq;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmRtu;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import org.jspecify.annotations.Nullable;

/** One connection id: its state, and what its consumer may do. {@link CmReceiver} applies what the peer sends. */
public final class CmConnection {
    private static final EventType STATE = EventType.detail(
            "cm.state", Field.number("local_id"), Field.number("remote_id"), Field.choice("state", CmState.values()));
    private static final EventType TIMEOUT = EventType.notable(
            "cm.timeout", Field.number("local_id"), Field.number("remote_id"), Field.choice("state", CmState.values()));

    @Nullable
    CmConsumer consumer;

    long transactionId;

    private final IbCm cm;
    private final int localId;
    private final MadAddress peer;
    private CmState state = CmState.IDLE;
    private @Nullable Resender resender;
    private @Nullable Timer timewait;
    private int remoteId;
    private long remoteGuid;
    private int localQpn;
    private int remoteQpn;
    private int sendPsn;
    private int receivePsn;
    private int mtu;
    private int retryCount;
    private int rnrRetryCount;
    private int ackTimeout;
    private int packetLifeTime;
    private int maxRetries;
    private long resendInterval;

    CmConnection(IbCm cm, int localId, MadAddress peer) {
        this.cm = cm;
        this.localId = localId;
        this.peer = peer;
    }

    public CmState state() {
        return state;
    }

    public int localId() {
        return localId;
    }

    public int remoteId() {
        return remoteId;
    }

    public long remoteGuid() {
        return remoteGuid;
    }

    /** The local port. */
    public int port() {
        return peer.port();
    }

    /** ib_cm_init_qp_attr: fails once the id has been rejected or has timed out. */
    public QpAttributes attributesFor(QpState next) {
        if (!state.knowsPeer() && !(next == QpState.INIT && state.awaitsRep())) {
            throw new RdmaException(Errno.EINVAL, "no attributes for " + next + " from an id in " + state);
        }
        QpAttributes attributes = QpAttributes.to(next);
        return switch (next) {
            case INIT ->
                attributes
                        .set(QpAttr.PORT, port())
                        .set(QpAttr.PKEY_INDEX, 0)
                        .set(QpAttr.ACCESS_FLAGS, Access.REMOTE_WRITE);
            case RTR ->
                attributes
                        .set(QpAttr.AV, peer.lid())
                        .set(QpAttr.PATH_MTU, mtu)
                        .set(QpAttr.DEST_QPN, remoteQpn)
                        .set(QpAttr.RQ_PSN, receivePsn)
                        .set(QpAttr.MAX_DEST_RD_ATOMIC, 0)
                        .set(QpAttr.MIN_RNR_TIMER, 0);
            case RTS ->
                attributes
                        .set(QpAttr.SQ_PSN, sendPsn)
                        .set(QpAttr.TIMEOUT, ackTimeout)
                        .set(QpAttr.RETRY_CNT, retryCount)
                        .set(QpAttr.RNR_RETRY, rnrRetryCount)
                        .set(QpAttr.MAX_QP_RD_ATOMIC, 0);
            default -> throw new RdmaException(Errno.EINVAL, "no attributes for " + next);
        };
    }

    /** The consumer may be slow. The MRA itself goes out only if the peer repeats itself. */
    public void promiseMra() {
        if (state == CmState.REQ_RCVD) {
            enter(CmState.MRA_REQ_SENT);
        } else if (state == CmState.REP_RCVD) {
            enter(CmState.MRA_REP_SENT);
        }
    }

    public void sendRep(CmOffer offer) {
        require(state.owesRep(), "REP");
        localQpn = offer.qpn();
        receivePsn = offer.startingPsn();
        enter(CmState.REP_SENT);
        sendUntilAnswered(new CmRep(
                localId,
                remoteId,
                localQpn,
                receivePsn,
                Adapter.ACK_DELAY,
                offer.rnrRetryCount(),
                cm.adapter().guid(),
                offer.privateData()));
    }

    public void sendRtu() {
        require(state.owesRtu(), "RTU");
        enter(CmState.ESTABLISHED);
        send(new CmRtu(localId, remoteId));
    }

    public void sendRej(int reason, Payload privateData) {
        require(state.awaitsRep() || state.owesRep() || state.awaitsRtu() || state.owesRtu(), "REJ");
        int answers = state.owesRep()
                ? CmMessage.ANSWERS_REQ
                : state.owesRtu() ? CmMessage.ANSWERS_REP : CmMessage.ANSWERS_OTHER;
        long guid = reason == CmRej.TIMEOUT ? cm.adapter().guid() : 0;
        send(new CmRej(state == CmState.REQ_RCVD ? 0 : localId, remoteId, answers, reason, guid, privateData));
        enter(state.awaitsRtu() ? CmState.TIMEWAIT : CmState.IDLE);
    }

    /** Sends a DREQ, or the DREP that the peer waits for. In any other state there is nothing to say. */
    public void disconnect() {
        if (state == CmState.ESTABLISHED) {
            transactionId = cm.newTransactionId();
            enter(CmState.DREQ_SENT);
            sendUntilAnswered(new CmDreq(localId, remoteId, remoteQpn));
        } else if (state == CmState.DREQ_RCVD) {
            enter(CmState.TIMEWAIT);
            send(new CmDrep(localId, remoteId));
        }
    }

    /** Says goodbye once and waits for nothing, so a lost DREQ or REJ leaves the peer holding on. */
    public void destroy() {
        if (state.awaitsRep()) {
            sendRej(CmRej.TIMEOUT, Payload.EMPTY);
        } else if (state.knowsPeer() && state != CmState.ESTABLISHED) {
            sendRej(CmRej.CONSUMER_DEFINED, Payload.EMPTY);
        } else {
            disconnect();
        }
        discard();
    }

    /** Goes without a word. */
    void discard() {
        enter(CmState.IDLE);
        cm.remove(this);
    }

    void sendReq(PathRecord path, CmOffer offer) {
        transactionId = cm.newTransactionId();
        localQpn = offer.qpn();
        receivePsn = offer.startingPsn();
        retryCount = offer.retryCount();
        mtu = path.mtu();
        packetLifeTime = path.packetLifeTime();
        ackTimeout = packetLifeTime + 1;
        maxRetries = CmTimeouts.MAX_RETRIES;
        resendInterval = 2 * CmTimeouts.duration(packetLifeTime) + CmTimeouts.duration(CmTimeouts.RESPONSE);
        CmReq.Path primary = new CmReq.Path(
                path.slid(),
                path.dlid(),
                path.sgid(),
                path.dgid(),
                path.rate(),
                CmTimeouts.ackTimeout(Adapter.ACK_DELAY, packetLifeTime));
        enter(CmState.REQ_SENT);
        sendUntilAnswered(new CmReq(
                localId,
                path.serviceId(),
                cm.adapter().guid(),
                localQpn,
                CmTimeouts.RESPONSE,
                receivePsn,
                CmTimeouts.RESPONSE,
                retryCount,
                mtu,
                offer.rnrRetryCount(),
                maxRetries,
                primary,
                offer.privateData()));
    }

    /** Each side sends from the PSN that the other named. */
    void learn(CmReq request) {
        meet(request.senderId(), request.localGuid(), request.localQpn());
        sendPsn = request.startingPsn();
        mtu = request.mtu();
        retryCount = request.retryCount();
        rnrRetryCount = request.rnrRetryCount();
        ackTimeout = request.path().ackTimeout();
        maxRetries = request.maxRetries();
        resendInterval = CmTimeouts.duration(request.localResponseTimeout());
        enter(CmState.REQ_RCVD);
    }

    void learn(CmRep reply) {
        meet(reply.senderId(), reply.localGuid(), reply.localQpn());
        sendPsn = reply.startingPsn();
        rnrRetryCount = reply.rnrRetryCount();
        ackTimeout = CmTimeouts.ackTimeout(reply.targetAckDelay(), packetLifeTime);
        enter(CmState.REP_RCVD);
    }

    void waitLonger(CmState next, int serviceTimeout) {
        requireNonNull(resender).slowTo(CmTimeouts.duration(serviceTimeout) + CmTimeouts.duration(ackTimeout));
        announce(next);
    }

    /** Whatever was being resent has its answer, or no longer matters. */
    void enter(CmState next) {
        if (resender != null) {
            resender.cancel();
            resender = null;
        }
        if (timewait != null) {
            timewait.cancel();
            timewait = null;
        }
        // So timewait guards neither the peer's id nor its QPN.
        if (next == CmState.IDLE || next == CmState.TIMEWAIT) {
            cm.forgetPeer(this);
        }
        if (next == CmState.TIMEWAIT) {
            timewait = cm.adapter().clock().timer(this::timewaitEnded);
            timewait.arm(CmTimeouts.duration(ackTimeout));
        }
        announce(next);
    }

    void send(CmMessage message) {
        cm.send(message, transactionId, peer);
    }

    CmConsumer consumer() {
        return requireNonNull(consumer);
    }

    int localQpn() {
        return localQpn;
    }

    int remoteQpn() {
        return remoteQpn;
    }

    private void meet(int id, long guid, int qpn) {
        remoteId = id;
        remoteGuid = guid;
        remoteQpn = qpn;
        cm.rememberPeer(this);
    }

    private void sendUntilAnswered(CmMessage message) {
        resender =
                new Resender(cm.adapter().clock(), resendInterval, maxRetries, () -> send(message), this::retriesSpent);
    }

    private void retriesSpent() {
        emit(TIMEOUT);
        if (state == CmState.DREQ_SENT) {
            enter(CmState.TIMEWAIT);
            consumer().disconnected(true);
        } else {
            enter(CmState.IDLE);
            consumer().unreachable();
        }
    }

    private void timewaitEnded() {
        enter(CmState.IDLE);
        consumer().timewaitEnded();
    }

    private void announce(CmState next) {
        if (next != state) {
            state = next;
            emit(STATE);
        }
    }

    @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
    private void emit(EventType type) {
        cm.adapter()
                .recorder()
                .emit(type, Integer.toUnsignedLong(localId), Integer.toUnsignedLong(remoteId), state.ordinal());
    }

    private void require(boolean allowed, String message) {
        if (!allowed) {
            throw new RdmaException(Errno.EINVAL, "cannot send a " + message + " from " + state);
        }
    }
}
