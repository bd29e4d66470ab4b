package io.rdmasim.sim.host.cm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.host.mad.Resender;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.CmDrep;
import io.rdmasim.sim.wire.CmDreq;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmRtu;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One connection id: its state, and what its consumer may do. {@link CmReceiver} applies what the peer sends. */
public final class CmConnection {
    @Nullable
    CmConsumer consumer;

    long transactionId;

    private final IbCm cm;
    private final int localId;
    private final Path peer;
    private final long madeAt;
    private CmState state = CmState.IDLE;
    private @Nullable Resender resender;
    private @Nullable Timer timewait;
    private int remoteId;
    private long remoteGuid;
    private int localQpn;

    private @Nullable CmTerms remote;

    // There may be millions of connections, so these are no wider than their fields in a REQ.
    private short mtu;
    private byte retryCount;
    private byte ackTimeout;
    private byte packetLifeTime;
    private byte maxRetries;

    private long resendInterval;
    private boolean collided;
    private long waitingSince;

    CmConnection(IbCm cm, int localId, Path peer) {
        this.cm = cm;
        this.localId = localId;
        this.peer = peer;
        madeAt = cm.adapter().clock().now();
        waitingSince = madeAt;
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

    /** Returns the number of the local port that the connection uses. */
    public int port() {
        return peer.port();
    }

    public Side side() {
        return new Side(
                peer.inEvents(cm.adapter().topology()),
                localId,
                remoteId,
                localQpn,
                remote == null ? 0 : remote.qpn(),
                madeAt,
                waitingSince);
    }

    public long remoteGuid() {
        return remoteGuid;
    }

    /**
     * Returns the attributes that move the QP to {@code next}, like ib_cm_init_qp_attr. Fails once the id has been
     * rejected or has timed out. Each side sends from the PSN that its peer announced, so the consumer adds its own
     * starting PSN to the RTR attributes as RQ_PSN.
     */
    public QpAttributes attributesFor(QpState next) {
        boolean known = state.knowsPeer() || (next == QpState.INIT && state.awaitsRep());
        if (state == CmState.IDLE && remote != null) {
            cm.events.attributesRefused(remoteGuid, remoteId);
        }
        QpAttributes attributes = QpAttributes.to(next);
        switch (next) {
            case INIT -> {
                require(known, IcmTrace.QP_INIT_ERR, "give attributes for INIT");
                boolean fetched = remote != null && remote.initiatorDepth() > 0;
                attributes.set(QpAttr.PORT, peer.port()).set(QpAttr.PKEY_INDEX, peer.pkeyIndex());
                attributes.set(
                        QpAttr.ACCESS_FLAGS,
                        Access.REMOTE_WRITE | (fetched ? Access.REMOTE_READ | Access.REMOTE_ATOMIC : 0));
            }
            case RTR -> {
                require(known, IcmTrace.QP_RTR_ERR, "give attributes for RTR");
                attributes.path(cm.adapter().port(peer.port()).describe(peer)).set(QpAttr.PATH_MTU, mtu);
                attributes.set(QpAttr.DEST_QPN, remote().qpn()).set(QpAttr.MIN_RNR_TIMER, 0);
                attributes.set(QpAttr.MAX_DEST_RD_ATOMIC, remote().initiatorDepth());
            }
            case RTS -> {
                require(known, IcmTrace.QP_RTS_ERR, "give attributes for RTS");
                attributes.set(QpAttr.SQ_PSN, remote().startingPsn()).set(QpAttr.TIMEOUT, ackTimeout);
                attributes.set(QpAttr.RETRY_CNT, retryCount).set(QpAttr.RNR_RETRY, remote().rnrRetryCount());
                attributes.set(QpAttr.MAX_QP_RD_ATOMIC, remote().responderResources());
            }
            default -> throw new RdmaException(Errno.EINVAL, "a connection has no attributes for " + next);
        }
        return attributes;
    }

    /** What the peer said in its REQ or REP. */
    public CmTerms remote() {
        return requireNonNull(remote);
    }

    /**
     * Notes that the consumer may be slow to answer. The MRA is sent only if the peer repeats its REQ or REP (Linux's
     * cma_ib_req_handler passes IB_CM_MRA_FLAG_DELAY to ib_send_cm_mra).
     */
    public void promiseMra() {
        if (state == CmState.REQ_RCVD) {
            enter(CmState.MRA_REQ_SENT);
        } else if (state == CmState.REP_RCVD) {
            enter(CmState.MRA_REP_SENT);
        }
    }

    public void sendRep(CmTerms terms, Payload privateData) {
        require(state.owesRep(), IcmTrace.SEND_REP_ERR, "send a REP");
        trace(IcmTrace.SEND_REP);
        localQpn = terms.qpn();
        enter(CmState.REP_SENT);
        sendUntilAnswered(new CmRep(
                localId, remoteId, terms, DeviceModel.ACK_DELAY, cm.adapter().guid(), privateData));
    }

    public void sendRtu() {
        require(state.owesRtu(), IcmTrace.SEND_CM_RTU_ERR, "send an RTU");
        trace(IcmTrace.SEND_RTU);
        enter(CmState.ESTABLISHED);
        send(new CmRtu(localId, remoteId));
    }

    /** Sends a REJ on the consumer's behalf. */
    public void reject(int reason, Payload privateData) {
        trace(IcmTrace.SEND_REJ_CONSUMER);
        sendRej(reason, privateData);
    }

    /** Sends a REJ if the state allows one, and otherwise only fires tracepoints. */
    public void tryToReject() {
        trace(IcmTrace.SEND_REJ_CONSUMER);
        if (mayReject()) {
            sendRej(CmRej.CONSUMER_DEFINED, Payload.EMPTY);
        } else {
            trace(IcmTrace.SEND_UNKNOWN_REJ_ERR);
        }
    }

    /**
     * Establishes the connection because data has arrived before the RTU, like ib_cm_notify. The consumer is told
     * later, from the work queue.
     */
    public void notifyEstablished() {
        if (state == CmState.ESTABLISHED) {
            throw new RdmaException(Errno.EISCONN, "the connection is established already");
        }
        require(state.awaitsRtu(), IcmTrace.ESTABLISH_ERR, "become established");
        enter(CmState.ESTABLISHED);
        cm.later(() -> {
            if (state == CmState.ESTABLISHED) {
                consumer().established();
            }
        });
    }

    /** Sends a DREQ if established, or a DREP if the peer's DREQ has arrived. Other states send nothing. */
    public void disconnect() {
        if (trySendDreq()) {
            return;
        }
        if (state == CmState.DREQ_RCVD) {
            sendDrep();
        } else {
            trace(IcmTrace.SEND_DREP_ERR);
        }
    }

    /**
     * Destroys the id. As in cm_destroy_id, its DREQ, DREP or REJ is sent only once, so if that is lost the peer keeps
     * its connection.
     */
    public void destroy() {
        if (state.awaitsRep()) {
            trace(IcmTrace.SEND_REJ_TIMEOUT);
            sendRej(CmRej.TIMEOUT, Payload.EMPTY);
        } else if (state == CmState.ESTABLISHED) {
            trySendDreq();
        } else if (state.knowsPeer()) {
            reject(CmRej.CONSUMER_DEFINED, Payload.EMPTY);
        } else if (state == CmState.DREQ_RCVD) {
            sendDrep();
        }
        discard();
    }

    /** Removes the id without notifying the peer. */
    void discard() {
        enter(CmState.IDLE);
        cm.remove(this);
    }

    /**
     * Disconnects this stale connection. The peer has reused its QPN for a new one, so it has forgotten this one
     * (cm_match_req).
     */
    void takeDownAsStale(int newRemoteId, int waitingId) {
        cm.events.stale(this, newRemoteId, waitingId);
        collided = true;
        cm.events.qpnCollision(this, remoteGuid, remoteQpn());
        trySendDreq();
    }

    private boolean trySendDreq() {
        if (state != CmState.ESTABLISHED) {
            trace(IcmTrace.DREQ_SKIPPED);
            return false;
        }
        trace(IcmTrace.SEND_DREQ);
        cm.events.closing(this);
        transactionId = cm.transactionIdOf(localId);
        enter(CmState.DREQ_SENT);
        sendUntilAnswered(new CmDreq(localId, remoteId, remoteQpn()));
        return true;
    }

    void sendReq(PathRecord path, CmTerms terms, Payload privateData) {
        trace(IcmTrace.SEND_REQ);
        transactionId = cm.transactionIdOf(localId);
        localQpn = terms.qpn();
        retryCount = (byte) terms.retryCount();
        mtu = (short) path.mtu();
        packetLifeTime = (byte) path.packetLifeTime();
        ackTimeout = (byte) (packetLifeTime + 1);
        maxRetries = CmTimeouts.MAX_RETRIES;
        resendInterval = 2 * CmTimeouts.duration(packetLifeTime) + CmTimeouts.duration(CmTimeouts.RESPONSE);
        CmReq.Path primary = new CmReq.Path(
                path.slid(),
                path.dlid(),
                path.sgid(),
                path.dgid(),
                path.flowLabel(),
                path.rate(),
                path.trafficClass(),
                path.hopLimit(),
                cm.adapter().port(peer.port()).port().settings().pkey(peer.pkeyIndex()),
                path.serviceLevel(),
                CmTimeouts.ackTimeout(DeviceModel.ACK_DELAY, packetLifeTime));
        enter(CmState.REQ_SENT);
        sendUntilAnswered(new CmReq(
                localId,
                path.serviceId(),
                cm.adapter().guid(),
                terms,
                CmTimeouts.RESPONSE,
                CmTimeouts.RESPONSE,
                mtu,
                maxRetries,
                primary,
                privateData));
    }

    void learn(CmReq request) {
        meet(request.senderId(), request.localGuid(), request.terms());
        mtu = (short) request.mtu();
        retryCount = (byte) request.terms().retryCount();
        ackTimeout = (byte) request.path().ackTimeout();
        maxRetries = (byte) request.maxRetries();
        resendInterval = CmTimeouts.duration(request.localResponseTimeout());
        enter(CmState.REQ_RCVD);
    }

    void learn(CmRep reply) {
        meet(reply.senderId(), reply.localGuid(), reply.terms());
        ackTimeout = (byte) CmTimeouts.ackTimeout(reply.targetAckDelay(), packetLifeTime);
        enter(CmState.REP_RCVD);
    }

    void waitLonger(CmState next, int serviceTimeout) {
        requireNonNull(resender).slowTo(CmTimeouts.duration(serviceTimeout) + CmTimeouts.duration(ackTimeout));
        announce(next);
    }

    /** Moves to state {@code next}, and cancels any pending resend and the timewait timer. */
    void enter(CmState next) {
        if (resender != null) {
            resender.cancel();
            resender = null;
        }
        if (timewait != null) {
            timewait.cancel();
            timewait = null;
        }
        // Linux forgets the peer's id and QPN on entering timewait, so a REQ that reuses either is not stale
        // (cm_enter_timewait).
        if (remote != null && (next == CmState.IDLE || next == CmState.TIMEWAIT)) {
            cm.peers.remove(this);
            if (collided) {
                collided = false;
                cm.events.qpnReleased(this);
            }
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

    void trace(IcmTrace point) {
        point.emit(cm.adapter().recorder(), localId, remoteId, state);
    }

    CmConsumer consumer() {
        return requireNonNull(consumer);
    }

    List<Object> row() {
        long deadline = resender != null ? resender.deadline() : timewait != null ? timewait.deadline() : Time.NEVER;
        return Table.row(
                Integer.toUnsignedLong(localId),
                Integer.toUnsignedLong(remoteId),
                state.name(),
                Table.hex(localQpn),
                Table.time(deadline));
    }

    int localQpn() {
        return localQpn;
    }

    int remoteQpn() {
        return remote().qpn();
    }

    private boolean mayReject() {
        return state.awaitsRep() || (state.knowsPeer() && state != CmState.ESTABLISHED);
    }

    private void sendRej(int reason, Payload privateData) {
        require(mayReject(), IcmTrace.SEND_UNKNOWN_REJ_ERR, "send a REJ");
        cm.events.closing(this);
        int answers = state.owesRep()
                ? CmMessage.ANSWERS_REQ
                : state.owesRtu() ? CmMessage.ANSWERS_REP : CmMessage.ANSWERS_OTHER;
        long guid = reason == CmRej.TIMEOUT ? cm.adapter().guid() : 0;
        send(new CmRej(state == CmState.REQ_RCVD ? 0 : localId, remoteId, answers, reason, guid, privateData));
        enter(state.awaitsRtu() ? CmState.TIMEWAIT : CmState.IDLE);
    }

    /** Answers the peer's DREQ and enters timewait. The state must be DREQ_RCVD. */
    public void sendDrep() {
        enter(CmState.TIMEWAIT);
        trace(IcmTrace.SEND_DREP);
        send(new CmDrep(localId, remoteId));
    }

    private void meet(int id, long guid, CmTerms terms) {
        remoteId = id;
        remoteGuid = guid;
        remote = terms;
        cm.peers.add(this);
    }

    private void sendUntilAnswered(CmMessage message) {
        waitingSince = cm.adapter().clock().now();
        resender =
                new Resender(cm.adapter().clock(), resendInterval, maxRetries, () -> send(message), this::retriesSpent);
    }

    private void retriesSpent() {
        cm.events.timedOut(this);
        trace(IcmTrace.MAD_SEND_ERR);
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
            cm.events.stateChanged(this);
        }
    }

    private void require(boolean allowed, IcmTrace refusal, String action) {
        if (!allowed) {
            trace(refusal);
            throw new RdmaException(Errno.EINVAL, "a connection in " + state + " cannot " + action);
        }
    }
}
