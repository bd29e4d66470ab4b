package io.rdmasim.sim.host.cm;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.host.mad.Resender;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.SidrRep;
import io.rdmasim.sim.wire.SidrReq;
import java.util.LinkedHashSet;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Service ID resolution (SIDR): one request and one reply, with no state left afterwards. */
public final class Sidr {
    /** Receives the SIDR requests for one service. */
    public interface Listener {
        /**
         * Handles a request. Returns false after rejecting one for an address that nobody listens on, or if the backlog
         * is full, and the request is then rejected (as by cm_destroy_id).
         */
        boolean asked(Question question, SidrReq request);
    }

    /** Receives the SIDR reply, or null if the request timed out. */
    public interface Asker {
        void answered(@Nullable SidrRep reply);
    }

    /** Identifies a received request. A request id is unique only together with its sender's address. */
    private record Sender(Path from, int requestId) {}

    private record Asking(Resender resender, Asker asker) {}

    private final IbCm cm;
    private final Long2ObjectHashMap<Listener> listeners = new Long2ObjectHashMap<>();
    private final Int2ObjectHashMap<Asking> asking = new Int2ObjectHashMap<>();
    private final Set<Sender> unanswered = new LinkedHashSet<>();

    Sidr(IbCm cm) {
        this.cm = cm;
    }

    /** A received SIDR request, which stays open until it is answered. */
    public final class Question {
        private final int localId = cm.newId();
        private final Sender sender;
        private final long serviceId;
        private final long transactionId;
        private boolean open = true;

        private Question(Sender sender, long serviceId, long transactionId) {
            this.sender = sender;
            this.serviceId = serviceId;
            this.transactionId = transactionId;
        }

        public boolean isOpen() {
            return open;
        }

        /**
         * Sends the reply, once. If it is lost, the peer's repeated request is treated as a new one
         * (cm_send_sidr_rep_locked forgets the request).
         */
        public void answer(int status, int qpn, int qkey, Payload privateData) {
            if (!open) {
                throw new RdmaException(Errno.EINVAL, "the request has been answered");
            }
            open = false;
            unanswered.remove(sender);
            IcmTrace.SEND_SIDR_REP.emit(cm.adapter().recorder(), localId, sender.requestId, CmState.SIDR_REQ_RCVD);
            cm.send(
                    new SidrRep(sender.requestId, status, qpn, serviceId, qkey, privateData),
                    transactionId,
                    sender.from);
        }
    }

    public void listen(long serviceId, Listener listener) {
        listeners.put(serviceId, listener);
        cm.events.listening(serviceId, true);
    }

    public void stopListening(long serviceId) {
        listeners.remove(serviceId);
        cm.events.listening(serviceId, false);
    }

    /** Sends a SIDR request, and returns a handle for {@link #cancel}. */
    public int ask(Path peer, long serviceId, Payload privateData, Asker asker) {
        int id = cm.newId();
        IcmTrace.SEND_SIDR_REQ.emit(cm.adapter().recorder(), id, 0, CmState.IDLE);
        Resender resender = new Resender(
                cm.adapter().clock(),
                CmTimeouts.duration(CmTimeouts.RESPONSE),
                CmTimeouts.MAX_RETRIES,
                () -> cm.send(new SidrReq(id, serviceId, privateData), cm.transactionIdOf(id), peer),
                () -> {
                    IcmTrace.MAD_SEND_ERR.emit(cm.adapter().recorder(), id, 0, CmState.SIDR_REQ_SENT);
                    finish(id, null);
                });
        asking.put(id, new Asking(resender, asker));
        return id;
    }

    public void cancel(int id) {
        Asking question = asking.remove(id);
        if (question != null) {
            question.resender.cancel();
        }
    }

    int size() {
        return asking.size() + unanswered.size() + listeners.size();
    }

    void received(SidrReq request, long transactionId, Path from) {
        Sender sender = new Sender(from, request.requestId());
        if (!unanswered.add(sender)) {
            return;
        }
        Question question = new Question(sender, request.serviceId(), transactionId);
        Listener listener = listeners.get(request.serviceId());
        if (listener == null) {
            cm.events.refused(IbCmEvent.Refusal.NO_LISTENER, request.serviceId(), from, request.requestId());
            question.answer(SidrRep.UNSUPPORTED, 0, 0, Payload.EMPTY);
        } else if (!listener.asked(question, request)) {
            IbCmEvent.Refusal why = question.isOpen() ? IbCmEvent.Refusal.BACKLOG_FULL : IbCmEvent.Refusal.NO_LISTENER;
            cm.events.refused(why, request.serviceId(), from, request.requestId());
            if (question.isOpen()) {
                question.answer(SidrRep.REJECT, 0, 0, Payload.EMPTY);
            }
        }
    }

    void finish(int id, @Nullable SidrRep reply) {
        Asking question = asking.get(id);
        cancel(id);
        if (question != null) {
            question.asker.answered(reply);
        }
    }
}
