package io.rdmasim.sim.ulp.ipoib;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Mr;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A queue pair's send buffers, and the interface's queue in front of them. A send's wr_id is its slot. */
final class TxRing {
    static final int SLOTS = 64;

    private static final int LONGEST_BACKLOG = 256;

    /** Makes the request for a datagram that has been given a slot. */
    interface Addressing {
        SendRequest request(long wrId, Sge bytes);
    }

    private record Waiting(Datagram datagram, Addressing addressing) {}

    private final QueuePair qp;
    private final Mr buffers;
    private final int slotBytes;
    private final ArrayDeque<Waiting> backlog = new ArrayDeque<>();
    private final List<AddressHandle> retired = new ArrayList<>(0);
    private long head;
    private long tail;

    TxRing(ProtectionDomain pd, QueuePair qp, int slotBytes) {
        this.qp = qp;
        this.slotBytes = slotBytes;
        buffers = (Mr) pd.regMr((long) SLOTS * slotBytes, 0);
    }

    long head() {
        return head;
    }

    long tail() {
        return tail;
    }

    void send(Datagram datagram, Addressing addressing) {
        if (backlog.size() < LONGEST_BACKLOG && Datagram.HEADER_BYTES + datagram.length() <= slotBytes) {
            backlog.add(new Waiting(datagram, addressing));
            post();
        }
    }

    void completed() {
        tail++;
        post();
    }

    void dropBacklog() {
        backlog.clear();
        reapHandles();
    }

    /** Destroys an address handle as soon as no waiting datagram can need it. */
    void retire(AddressHandle handle) {
        retired.add(handle);
        reapHandles();
    }

    void close() {
        buffers.deregister();
    }

    private void post() {
        while (!backlog.isEmpty() && head - tail < SLOTS) {
            Waiting next = backlog.remove();
            long slot = head++ % SLOTS;
            qp.postSend(next.addressing.request(slot, next.datagram.store(buffers, slot * slotBytes)));
        }
        reapHandles();
    }

    private void reapHandles() {
        if (backlog.isEmpty()) {
            retired.forEach(AddressHandle::destroy);
            retired.clear();
        }
    }
}
