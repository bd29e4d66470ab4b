package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.CmDrep;
import io.rdmasim.sim.wire.CmDreq;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmMra;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmRtu;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.SidrRep;
import io.rdmasim.sim.wire.SidrReq;
import org.jspecify.annotations.Nullable;

/**
 * Applies each received CM message to its connection. A message that the connection's state does not expect is dropped.
 */
final class CmReceiver {
    private final IbCm cm;

    CmReceiver(IbCm cm) {
        this.cm = cm;
    }

    void receive(Mad mad, Path from) {
        CmMessage message = CmMessage.decode(mad);
        long transactionId = mad.transactionId();
        if (message instanceof CmReq request) {
            onReq(request, transactionId, from);
        } else if (message instanceof CmRep reply) {
            onRep(reply, transactionId, from);
        } else if (message instanceof CmRtu ready) {
            onRtu(ready);
        } else if (message instanceof CmMra receipt) {
            onMra(receipt);
        } else if (message instanceof CmRej reject) {
            onRej(reject);
        } else if (message instanceof CmDreq request) {
            onDreq(request, transactionId, from);
        } else if (message instanceof CmDrep reply) {
            onDrep(reply);
        } else if (message instanceof SidrReq request) {
            cm.sidr().received(request, transactionId, from);
        } else if (message instanceof SidrRep reply) {
            cm.sidr().finish(reply.requestId(), reply);
        }
    }

    /**
     * Handles a REQ. The local id is allocated before the checks, so that the tracepoint of a refusal shows one
     * (cm_req_handler).
     */
    private void onReq(CmReq request, long transactionId, Path from) {
        int localId = cm.newId();
        CmListener listener = match(request, transactionId, from);
        if (listener == null) {
            IcmTrace.NO_LISTENER_ERR.emit(cm.adapter().recorder(), localId, request.senderId(), CmState.REQ_RCVD);
            return;
        }
        CmConnection connection = cm.newConnection(localId, cm.pathBack(request.path(), from));
        connection.transactionId = transactionId;
        connection.learn(request);
        connection.consumer = listener.requested(connection, request);
        if (connection.consumer == null) {
            boolean rejected = connection.state() == CmState.IDLE;
            cm.events.refused(
                    rejected ? IbCmEvent.Refusal.NO_LISTENER : IbCmEvent.Refusal.BACKLOG_FULL,
                    request.serviceId(),
                    from,
                    request.senderId());
            connection.discard();
        }
    }

    /**
     * Returns the listener for a REQ, like cm_match_req. Returns null, after sending any MRA or REJ that is due, if the
     * REQ is a duplicate, reveals a stale connection or has no listener.
     */
    private @Nullable CmListener match(CmReq request, long transactionId, Path from) {
        CmConnection duplicate = cm.peers.withId(request.localGuid(), request.senderId());
        if (duplicate != null) {
            if (duplicate.state() == CmState.MRA_REQ_SENT) {
                duplicate.trace(IcmTrace.SEND_DUP_REQ);
                sendMra(duplicate, CmMessage.ANSWERS_REQ);
            }
            return null;
        }
        CmConnection stale =
                cm.peers.withQp(request.localGuid(), request.terms().qpn());
        CmListener listener = stale == null ? cm.listener(request.serviceId()) : null;
        if (listener == null) {
            int reason = stale != null ? CmRej.STALE_CONNECTION : CmRej.INVALID_SERVICE_ID;
            issueRej(
                    new CmRej(0, request.senderId(), CmMessage.ANSWERS_REQ, reason, 0, Payload.EMPTY),
                    transactionId,
                    from);
            if (stale != null) {
                stale.takeDownAsStale(request.senderId(), 0);
            } else {
                cm.events.refused(IbCmEvent.Refusal.NO_LISTENER, request.serviceId(), from, request.senderId());
            }
        }
        return listener;
    }

    private void onRep(CmRep reply, long transactionId, Path from) {
        CmConnection connection = cm.find(reply.receiverId(), 0);
        if (connection == null) {
            onDuplicateRep(reply);
            trace(IcmTrace.REMOTE_NO_PRIV_ERR, reply.senderId(), reply.receiverId());
            return;
        }
        if (!connection.state().awaitsRep()) {
            IcmTrace.REP_UNKNOWN_ERR.emit(
                    cm.adapter().recorder(), reply.senderId(), reply.receiverId(), connection.state());
            return;
        }
        if (cm.peers.withId(reply.localGuid(), reply.senderId()) != null) {
            trace(IcmTrace.INSERT_FAILED_ERR, reply.senderId(), reply.receiverId());
            return;
        }
        CmConnection stale = cm.peers.withQp(reply.localGuid(), reply.terms().qpn());
        if (stale != null) {
            // The new id keeps waiting for a REP, and sends its REQ again when its timer expires (cm_rep_handler).
            issueRej(
                    new CmRej(
                            connection.localId(),
                            /* receiverId= */ reply.senderId(),
                            CmMessage.ANSWERS_REP,
                            CmRej.STALE_CONNECTION,
                            0,
                            Payload.EMPTY),
                    transactionId,
                    from);
            trace(IcmTrace.STALECONN_ERR, reply.senderId(), reply.receiverId());
            stale.takeDownAsStale(reply.senderId(), connection.localId());
            return;
        }
        connection.learn(reply);
        connection.consumer().replied(reply);
    }

    /**
     * Answers a repeated REP with another RTU or an MRA. A REP for an id that no longer exists gets no REJ
     * (cm_dup_rep_handler).
     */
    private void onDuplicateRep(CmRep reply) {
        CmConnection connection = cm.find(reply.receiverId(), reply.senderId());
        if (connection != null && connection.state() == CmState.ESTABLISHED) {
            connection.trace(IcmTrace.SEND_DUP_REP);
            connection.send(new CmRtu(connection.localId(), connection.remoteId()));
        } else if (connection != null && connection.state() == CmState.MRA_REP_SENT) {
            connection.trace(IcmTrace.SEND_DUP_REP);
            sendMra(connection, CmMessage.ANSWERS_REP);
        }
    }

    private void onRtu(CmRtu ready) {
        CmConnection connection = cm.find(ready.receiverId(), ready.senderId());
        if (connection != null && connection.state().awaitsRtu()) {
            connection.enter(CmState.ESTABLISHED);
            connection.consumer().established();
        }
    }

    private void onMra(CmMra receipt) {
        boolean forReq = receipt.answers() == CmMessage.ANSWERS_REQ;
        CmConnection connection = cm.find(receipt.receiverId(), forReq ? 0 : receipt.senderId());
        if (connection != null && connection.state() == (forReq ? CmState.REQ_SENT : CmState.REP_SENT)) {
            connection.waitLonger(forReq ? CmState.MRA_REQ_RCVD : CmState.MRA_REP_RCVD, receipt.serviceTimeout());
        } else if (connection != null) {
            connection.trace(IcmTrace.MRA_UNKNOWN_ERR);
        }
    }

    private void onRej(CmRej reject) {
        CmConnection connection = reject.reason() == CmRej.TIMEOUT
                ? cm.peers.withId(reject.senderGuid(), reject.senderId())
                : cm.find(reject.receiverId(), reject.answers() == CmMessage.ANSWERS_REQ ? 0 : reject.senderId());
        if (connection == null) {
            return;
        }
        CmState state = connection.state();
        if (!state.awaitsRep()) {
            cm.events.rejected(connection);
        }
        if (state.awaitsRep() || state.owesRep() || state.awaitsRtu()) {
            connection.enter(reject.reason() == CmRej.STALE_CONNECTION ? CmState.TIMEWAIT : CmState.IDLE);
        } else if (state.owesRtu() || state == CmState.ESTABLISHED || state == CmState.DREQ_SENT) {
            connection.enter(CmState.TIMEWAIT);
        } else {
            connection.trace(IcmTrace.REJ_UNKNOWN_ERR);
            return;
        }
        connection.consumer().rejected(reject);
    }

    private void onDreq(CmDreq request, long transactionId, Path from) {
        CmConnection connection = cm.find(request.receiverId(), request.senderId());
        if (connection == null) {
            trace(IcmTrace.ISSUE_DREP, request.senderId(), request.receiverId());
            cm.send(request.reply(), transactionId, from);
            trace(IcmTrace.NO_PRIV_ERR, request.senderId(), request.receiverId());
            return;
        }
        CmState state = connection.state();
        if (connection.localQpn() != request.remoteQpn() || state == CmState.DREQ_RCVD) {
            return;
        }
        if (state == CmState.TIMEWAIT) {
            cm.send(request.reply(), transactionId, from);
        } else if (state == CmState.ESTABLISHED || state == CmState.DREQ_SENT || state.awaitsRtu()) {
            connection.transactionId = transactionId;
            connection.enter(CmState.DREQ_RCVD);
            connection.consumer().disconnected(false);
        } else {
            connection.trace(IcmTrace.DREQ_UNKNOWN_ERR);
        }
    }

    private void onDrep(CmDrep reply) {
        CmConnection connection = cm.find(reply.receiverId(), reply.senderId());
        if (connection != null
                && (connection.state() == CmState.DREQ_SENT || connection.state() == CmState.DREQ_RCVD)) {
            connection.enter(CmState.TIMEWAIT);
            connection.consumer().disconnected(false);
        }
    }

    private void issueRej(CmRej reject, long transactionId, Path to) {
        trace(IcmTrace.ISSUE_REJ, /* senderId= */ reject.receiverId(), /* receiverId= */ reject.senderId());
        cm.send(reject, transactionId, to);
    }

    /**
     * Fires a tracepoint that shows the ids as the received message has them, so the peer's id appears as local (as in
     * cm_issue_rej).
     */
    private void trace(IcmTrace point, int senderId, int receiverId) {
        point.emit(cm.adapter().recorder(), senderId, receiverId, CmState.IDLE);
    }

    private static void sendMra(CmConnection connection, int answers) {
        connection.send(new CmMra(connection.localId(), connection.remoteId(), answers, CmTimeouts.SERVICE));
    }
}
