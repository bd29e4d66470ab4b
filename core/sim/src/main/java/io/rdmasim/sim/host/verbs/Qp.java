package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A queue pair: its state machine and attributes. */
public final class Qp implements QueuePair {
    private static final EventType STATE =
            EventType.detail("qp.state", Field.number("qpn"), Field.choice("state", QpState.values()));
    private static final int ATTRIBUTES = QpAttr.values().length;

    private final Adapter adapter;
    private final Pd pd;
    private final int number;
    private final QpType type;
    private final WorkQueues queues;
    private final int[] attributes = new int[ATTRIBUTES];
    private QpState state = QpState.RESET;
    private @Nullable Transport transport;
    private boolean destroyed;

    Qp(Adapter adapter, Pd pd, int number, QpInit init) {
        this.adapter = adapter;
        this.pd = pd;
        this.number = number;
        type = init.type();
        queues = new WorkQueues(this, init);
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public QpState state() {
        return state;
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // Slots of a private array.
    public void modify(QpAttributes change) {
        requireAlive();
        QpState next = change.state() == null ? state : change.state();
        QpTransitions.check(type, state, next, change.values().keySet());
        change.values().forEach((attribute, value) -> QpTransitions.checkValue(adapter, attribute, value));
        change.values().forEach((attribute, value) -> attributes[attribute.ordinal()] = value);
        pd.context().thread().charge(Cost.MODIFY_QP);
        enter(next);
    }

    @Override
    public void postSend(SendRequest request) {
        requireAlive();
        if (state == QpState.RESET || state == QpState.INIT || state == QpState.RTR) {
            throw new RdmaException(Errno.EINVAL, "cannot send in " + state);
        }
        boolean datagram = type == QpType.UD;
        if (datagram != (request.destination() != null)
                || (datagram && request.target() != null)
                || request.buffer().length() < 0) {
            throw new RdmaException(Errno.EINVAL, "the request does not suit a queue pair of type " + type);
        }
        SendWqe wqe = queues.addSend(request);
        if (transport == null || state == QpState.SQE) {
            queues.flushSends();
        } else {
            transport.posted(wqe);
        }
    }

    @Override
    public void postRecv(long wrId, Sge buffer) {
        requireAlive();
        if (state == QpState.RESET) {
            throw new RdmaException(Errno.EINVAL, "cannot receive in RESET");
        }
        queues.addReceive(wrId, buffer);
        if (state == QpState.ERR) {
            queues.flushReceives();
        }
    }

    @Override
    public void destroy() {
        requireAlive();
        pd.context().thread().charge(Cost.DESTROY_QP);
        release();
    }

    public QpType type() {
        return type;
    }

    public boolean isDestroyed() {
        return destroyed;
    }

    public Adapter adapter() {
        return adapter;
    }

    public WorkQueues queues() {
        return queues;
    }

    @SuppressWarnings("EnumOrdinal") // Slots of a private array.
    public int get(QpAttr attribute) {
        return attributes[attribute.ordinal()];
    }

    public Transmitter transmitter() {
        return adapter.transmitter(get(QpAttr.PORT));
    }

    /** The region that grants this queue pair such access, or null. */
    public @Nullable Mr region(int key, long address, long length, int access) {
        Mr region = adapter.region(key);
        return region != null && region.permits(pd, address, length, access) ? region : null;
    }

    /** Moves to ERR, as the adapter does after a fatal error. */
    public void fail() {
        if (state != QpState.RESET) {
            enter(QpState.ERR);
        }
    }

    /** Moves to SQE: a datagram could not be sent, but receiving goes on. */
    public void failSendQueue() {
        enter(QpState.SQE);
    }

    Pd pd() {
        return pd;
    }

    @Nullable
    DropReason receive(Packet packet) {
        return transport == null ? DropReason.QP_STATE : transport.receive(packet);
    }

    void release() {
        stopTransport();
        queues.discard();
        state = QpState.RESET;
        destroyed = true;
        adapter.remove(this);
    }

    @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
    private void enter(QpState next) {
        QpState previous = state;
        if (next == previous) {
            return;
        }
        state = next;
        adapter.recorder().emit(STATE, number, next.ordinal());
        switch (next) {
            case RESET -> {
                stopTransport();
                queues.discard();
            }
            case RTR -> transport = adapter.newTransport(this);
            case RTS -> {
                if (previous == QpState.RTR) {
                    requireNonNull(transport).startSending();
                } else {
                    requireNonNull(transport).resume();
                }
            }
            case SQE -> queues.flushSends();
            case ERR -> {
                stopTransport();
                queues.flushReceives();
                queues.flushSends();
            }
            case INIT, SQD -> {}
        }
    }

    private void stopTransport() {
        if (transport != null) {
            transport.stop();
            transport = null;
        }
    }

    private void requireAlive() {
        if (destroyed) {
            throw new RdmaException(Errno.EINVAL, "the queue pair was destroyed");
        }
    }
}
