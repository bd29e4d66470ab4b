package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.host.mad.MadAddress;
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
import org.jspecify.annotations.Nullable;

/** What each message does in each state. A combination that is not handled here is dropped. */
final class CmReceiver {
    private final IbCm cm;

    CmReceiver(IbCm cm) {
        this.cm = cm;
    }

    void receive(Mad mad, MadAddress from) {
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
        }
    }

    private void onReq(CmReq request, long transactionId, MadAddress from) {
        CmConnection duplicate = cm.findByRemoteId(request.localGuid(), request.senderId());
        if (duplicate != null) {
            if (duplicate.state() == CmState.MRA_REQ_SENT) {
                sendMra(duplicate, CmMessage.ANSWERS_REQ);
            }
            return;
        }
        CmConnection stale = cm.findByRemoteQp(request.localGuid(), request.localQpn());
        CmListener listener = cm.listener(request.serviceId());
        if (stale != null || listener == null) {
            int reason = stale != null ? CmRej.STALE_CONNECTION : CmRej.INVALID_SERVICE_ID;
            cm.send(
                    new CmRej(0, request.senderId(), CmMessage.ANSWERS_REQ, reason, 0, Payload.EMPTY),
                    transactionId,
                    from);
            takeDown(stale);
            return;
        }
        CmConnection connection = cm.newConnection(from);
        connection.transactionId = transactionId;
        connection.learn(request);
        connection.consumer = listener.requested(connection, request);
        if (connection.consumer == null) {
            connection.discard();
        }
    }

    private void onRep(CmRep reply, long transactionId, MadAddress from) {
        CmConnection connection = cm.find(reply.receiverId(), 0);
        if (connection == null) {
            onDuplicateRep(reply);
            return;
        }
        if (!connection.state().awaitsRep() || cm.findByRemoteId(reply.localGuid(), reply.senderId()) != null) {
            return;
        }
        CmConnection stale = cm.findByRemoteQp(reply.localGuid(), reply.localQpn());
        if (stale != null) {
            // The new id is left waiting, and finds out by sending its REQ again.
            cm.send(
                    new CmRej(
                            connection.localId(),
                            /* receiverId= */ reply.senderId(),
                            CmMessage.ANSWERS_REP,
                            CmRej.STALE_CONNECTION,
                            0,
                            Payload.EMPTY),
                    transactionId,
                    from);
            takeDown(stale);
            return;
        }
        connection.learn(reply);
        connection.consumer().replied(reply);
    }

    /** A REP for an id that is gone draws no REJ. */
    private void onDuplicateRep(CmRep reply) {
        CmConnection connection = cm.find(reply.receiverId(), reply.senderId());
        if (connection != null && connection.state() == CmState.ESTABLISHED) {
            connection.send(new CmRtu(connection.localId(), connection.remoteId()));
        } else if (connection != null && connection.state() == CmState.MRA_REP_SENT) {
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
        }
    }

    private void onRej(CmRej reject) {
        CmConnection connection = reject.reason() == CmRej.TIMEOUT
                ? cm.findByRemoteId(reject.senderGuid(), reject.senderId())
                : cm.find(reject.receiverId(), reject.answers() == CmMessage.ANSWERS_REQ ? 0 : reject.senderId());
        if (connection == null) {
            return;
        }
        CmState state = connection.state();
        if (state.awaitsRep() || state.owesRep() || state.awaitsRtu()) {
            connection.enter(reject.reason() == CmRej.STALE_CONNECTION ? CmState.TIMEWAIT : CmState.IDLE);
        } else if (state.owesRtu() || state == CmState.ESTABLISHED || state == CmState.DREQ_SENT) {
            connection.enter(CmState.TIMEWAIT);
        } else {
            return;
        }
        connection.consumer().rejected(reject);
    }

    private void onDreq(CmDreq request, long transactionId, MadAddress from) {
        CmConnection connection = cm.find(request.receiverId(), request.senderId());
        if (connection != null && connection.localQpn() != request.remoteQpn()) {
            return;
        }
        if (connection == null || connection.state() == CmState.TIMEWAIT) {
            cm.send(request.reply(), transactionId, from);
            return;
        }
        CmState state = connection.state();
        if (state == CmState.ESTABLISHED || state == CmState.DREQ_SENT || state.awaitsRtu()) {
            connection.transactionId = transactionId;
            connection.enter(CmState.DREQ_RCVD);
            connection.consumer().disconnected(false);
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

    /** The peer has used the queue pair of this older connection again, so it must have forgotten it. */
    private static void takeDown(@Nullable CmConnection stale) {
        if (stale != null && stale.state() == CmState.ESTABLISHED) {
            stale.disconnect();
        }
    }

    private static void sendMra(CmConnection connection, int answers) {
        connection.send(new CmMra(connection.localId(), connection.remoteId(), answers, CmTimeouts.SERVICE));
    }
}
