package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Mw;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.linux.SystemCallException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A ring of rxe_send_wqe. Its entries are posted to the model's queue pair when the library rings the doorbell. */
final class RxeSendQueue {
    private static final int LENGTH_AT = 184;
    private static final int SGE_COUNT_AT = 196;
    private static final int DATA_AT = 208;

    final RxeRing ring;

    private final UserContext context;
    private final Qp qp;
    private final boolean signalsAll;

    RxeSendQueue(UserContext context, RxeRings rings, Qp qp, boolean signalsAll) {
        this.context = context;
        this.qp = qp;
        this.signalsAll = signalsAll;
        int dataBytes = Math.max(
                qp.capacity().maxSendSge() * WorkRequests.SGE_BYTES,
                qp.capacity().maxInlineData());
        ring = rings.create(qp.queues().sendRoom(), DATA_AT + dataBytes, this::showRoom);
        qp.queues().onSendRoom(this::showRoom);
    }

    /** Returns the number by which entries name an address handle. To the library, 0 means a kernel without such numbers. */
    static int numberOfAh(int handle) {
        return handle + 1;
    }

    /** Posts the waiting entries. In a state that allows no sends they are dropped, since the program is told that they failed. */
    void ringDoorbell() {
        try {
            qp.requireSending();
            for (int left = ring.waiting(); left > 0; left--) {
                long address = ring.nextAddress();
                post(ring.consume(), address);
            }
        } catch (RdmaException refusal) {
            ring.discardWaiting();
            throw refusal;
        } finally {
            showRoom();
        }
    }

    /** Follows a change of the QP's state, since RESET empties the queue. */
    void modified() {
        if (qp.state() == QpState.RESET) {
            ring.discardWaiting();
            showRoom();
        }
    }

    /** Posts one entry. The library has already accepted it, so an invalid one can only complete with an error. */
    private void post(ByteBuffer entry, long address) {
        boolean bind = WorkRequests.isBind(entry);
        try {
            SendRequest request =
                    bind ? bind(entry) : WorkRequests.operation(entry, buffers(entry, address), datagram(entry));
            qp.postSend(WorkRequests.withFlags(request, entry, signalsAll));
        } catch (RdmaException | SystemCallException invalid) {
            qp.postInvalid(entry.getLong(0), bind ? WcStatus.MW_BIND_ERR : WcStatus.LOC_QP_OP_ERR);
        }
    }

    /** Returns an entry's buffers. Inline data becomes one buffer that lies in the entry itself. */
    private Sge[] buffers(ByteBuffer entry, long address) {
        if (WorkRequests.isInline(entry)) {
            return new Sge[] {new Sge(address + DATA_AT, entry.getInt(LENGTH_AT), 0)};
        }
        int count = entry.getInt(SGE_COUNT_AT);
        require(count >= 0 && count <= qp.capacity().maxSendSge(), EINVAL);
        return WorkRequests.getBuffers(entry.position(DATA_AT), count);
    }

    private SendRequest.@Nullable Datagram datagram(ByteBuffer entry) {
        if (qp.type() != QpType.UD) {
            return null;
        }
        int number = entry.getInt(WorkRequests.TARGET_AT + 12);
        return new SendRequest.Datagram(
                context.handles.get(number - numberOfAh(0), AddressHandle.class),
                entry.getInt(WorkRequests.TARGET_AT),
                entry.getInt(WorkRequests.TARGET_AT + 4));
    }

    private SendRequest bind(ByteBuffer entry) {
        long address = entry.position(WorkRequests.TARGET_AT).getLong();
        long length = entry.getLong();
        Mr region = context.verbs.region(entry.getInt());
        Mw window = context.verbs.window(entry.getInt());
        if (region == null || window == null) {
            throw error(EINVAL);
        }
        window.chooseNextKey(entry.getInt());
        return SendRequest.bind(entry.getLong(0), window, region, address - region.address(), length, entry.getInt());
    }

    private void showRoom() {
        ring.allow(qp.queues().sendRoom());
    }
}
