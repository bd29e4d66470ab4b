package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.event.VerbsEvent.QpEnding;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue pair: its state machine and attributes. */
public final class Qp extends QpContext implements QueuePair {
    private static final Set<QpAttr> NUMBERS = Collections.unmodifiableSet(EnumSet.complementOf(
            EnumSet.of(QpAttr.STATE, QpAttr.CUR_STATE, QpAttr.AV, QpAttr.ALT_PATH, QpAttr.PATH_MIG_STATE, QpAttr.CAP)));

    private final Adapter adapter;
    private final Pd pd;
    private final int number;
    private final QpType type;
    private final QpCapacity capacity;
    private final WorkQueues queues;
    private final QpPaths paths = new QpPaths(this);
    private final long madeAt;
    private long heardAt;
    private QpState state = QpState.RESET;
    private @Nullable Transport transport;
    private boolean heardFromPeer;
    private boolean draining;

    /** Whether rdma_cm has ended the connection, whose events then say why the QP ends. */
    private boolean disconnected;

    /** Made on first use, because nothing goes wrong on most QPs. */
    private @Nullable QpEvents events;

    /** The region that was used last. Most QPs use only one, and so never search the adapter's table. */
    private @Nullable Mr recentRegion;

    private Runnable onFailure = () -> {};
    private Runnable onGivenUp = () -> {};

    Qp(Pd pd, QpType type, QpCapacity capacity, Cq sendCq, Cq recvCq, @Nullable Srq srq) {
        super(pd);
        this.pd = pd;
        this.type = type;
        this.capacity = capacity;
        adapter = context.adapter;
        number = adapter.add(this);
        madeAt = adapter.clock().now();
        heardAt = madeAt;
        queues = new WorkQueues(this, sendCq, recvCq, srq);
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
    public QpCapacity capacity() {
        return capacity;
    }

    @Override
    public QpAttributes query() {
        requireAlive();
        QpAttributes all = QpAttributes.to(state);
        NUMBERS.forEach(attribute -> all.set(attribute, get(attribute)));
        paths.describe(all);
        return all;
    }

    @Override
    public void modify(QpAttributes change) {
        requireAlive();
        Set<QpAttr> mask = change.mask();
        QpState next = mask.contains(QpAttr.STATE) ? change.state() : state;
        QpTransitions.check(type, state, next, mask);
        QpTransitions.checkValues(this, change);
        paths.check(change);
        if (next == QpState.RESET || next == QpState.ERR) {
            noteEnd(next == QpState.RESET ? QpEnding.RESET : QpEnding.MOVED_TO_ERR);
        }
        for (QpAttr attribute : mask) {
            if (NUMBERS.contains(attribute)) {
                set(attribute, QpTransitions.granted(adapter, attribute, change.get(attribute)));
            }
        }
        paths.apply(change);
        context.thread.charge(Cost.MODIFY_QP);
        if (next == QpState.SQD && state == QpState.RTS) {
            draining = mask.contains(QpAttr.EN_SQD_ASYNC_NOTIFY) && change.get(QpAttr.EN_SQD_ASYNC_NOTIFY) != 0;
        }
        if (next == QpState.ERR || next == QpState.RESET) {
            noteIfGivenUp();
        }
        enter(next);
    }

    @Override
    public void postSend(SendRequest... requests) {
        requireSending();
        for (SendRequest request : requests) {
            start(queues.addSend(request));
        }
    }

    /** Queues a request that the library has let through and the adapter cannot carry out. It fails in its turn. */
    public void postInvalid(long wrId, WcStatus error) {
        requireSending();
        events().failed(Check.WORK_REQUEST);
        start(queues.addInvalidSend(wrId, error));
    }

    /** Fails unless the QP is in a state in which sends may be posted. */
    public void requireSending() {
        requireAlive();
        if (state == QpState.RESET || state == QpState.INIT || state == QpState.RTR) {
            throw new RdmaException(Errno.EINVAL, "cannot send in " + state);
        }
    }

    @Override
    public void postRecv(long wrId, Sge... buffers) {
        requireAlive();
        if (state == QpState.RESET) {
            throw new RdmaException(Errno.EINVAL, "cannot receive in RESET");
        }
        queues.addReceive(wrId, buffers);
        flushLateReceives();
    }

    /** Flushes the receives that have been posted in ERR. */
    public void flushLateReceives() {
        if (state == QpState.ERR && !adapter.has(Quirk.LATE_RECEIVE_FLUSH)) {
            queues.flushReceives();
        }
    }

    @Override
    public void attachMulticast(Gid group, int lid) {
        requireAlive();
        if (type != QpType.UD
                || !group.isMulticast()
                || !(adapter.defaultPort().port().isEthernet() || Lid.isMulticast(lid))) {
            throw new RdmaException(
                    Errno.EINVAL, "it takes a UD queue pair, a multicast GID and, on InfiniBand, a multicast LID");
        }
        if (adapter.attachments.attach(group, this)) {
            pin();
        }
    }

    @Override
    public void detachMulticast(Gid group, int lid) {
        if (!detachIfAttached(group) && !context.isClosed()) {
            throw new RdmaException(Errno.EINVAL, "the queue pair is not attached to " + group);
        }
    }

    public boolean detachIfAttached(Gid group) {
        boolean attached = adapter.attachments.detach(group, this);
        if (attached) {
            unpin();
        }
        return attached;
    }

    @Override
    public void destroy() {
        free();
        queues.unpin();
        context.thread.charge(Cost.DESTROY_QP);
        noteIfGivenUp();
        queues.abandon();
        release(QpEnding.DESTROYED);
    }

    public QpType type() {
        return type;
    }

    public Adapter adapter() {
        return adapter;
    }

    public Pd pd() {
        return pd;
    }

    public WorkQueues queues() {
        return queues;
    }

    public QpEvents events() {
        if (events == null) {
            events = new QpEvents(this);
        }
        return events;
    }

    /** Notes that rdma_cm has ended the QP's connection. */
    public void disconnected() {
        disconnected = true;
    }

    public QpPaths paths() {
        return paths;
    }

    public Side side() {
        return new Side(paths.peer(), 0, 0, number, destQpn(), madeAt, heardAt);
    }

    public AdapterPort port() {
        return adapter.port(portNumber());
    }

    /** The memory that a peer may reach with this key, through a region or a window. Null if it may not. */
    public @Nullable Mr remoteRegion(int rkey, long address, long length, int access) {
        Mr region = region(pd, rkey, address, length, access);
        Mw window = region == null ? adapter.keys.window(rkey) : null;
        return window == null ? region : window.region(this, address, length, access);
    }

    /** Invalidates the window that has this key. Returns false if there is none, or if it does not allow this. */
    public boolean invalidate(int rkey, boolean byPeer) {
        Mw window = adapter.keys.window(rkey);
        return window != null && window.invalidate(this, byPeer);
    }

    /**
     * Moves to ERR after a fatal error. {@code event} reports an error that no completion shows, and is otherwise null.
     */
    public void fail(AsyncEvent.@Nullable Type event) {
        if (state != QpState.RESET && state != QpState.ERR) {
            if (event != null) {
                raiseUnlessMute(event);
            }
            enter(QpState.ERR);
            onFailure.run();
        }
    }

    /** Sets what runs after a fatal error has moved the QP to ERR. It does not run when the owner moves it there. */
    public void onFailure(Runnable listener) {
        onFailure = listener;
    }

    /** Sets what runs when the owner stops or destroys the QP while its send queue is stalled. */
    public void onGivenUp(Runnable listener) {
        onGivenUp = listener;
    }

    /** Enters SQE after a failed UC or UD send, so that receiving goes on. A device without SQE enters ERR. */
    public void failSendQueue() {
        events = null;
        enter(adapter.has(Quirk.NO_SQE) ? QpState.ERR : QpState.SQE);
    }

    /** Whether the QP is in SQD and has yet to finish the sends that had begun. */
    public boolean isDraining() {
        SendWqe oldest = queues.oldestSend();
        return state == QpState.SQD && oldest != null && oldest.started;
    }

    /** Raises SQ_DRAINED, if it was asked for, once a QP in SQD has finished the sends that had begun. */
    public void checkDrained() {
        if (draining && state == QpState.SQD && !isDraining()) {
            draining = false;
            raise(AsyncEvent.Type.SQ_DRAINED);
        }
    }

    /** Returns the region in a domain that has the key and grants the access, or null. */
    @Nullable
    Mr region(Pd domain, int key, long address, long length, int access) {
        if (recentRegion == null || recentRegion.lkey() != key || !recentRegion.isRegistered()) {
            recentRegion = adapter.keys.region(key);
        }
        return recentRegion != null && recentRegion.grants(domain, address, length, access) ? recentRegion : null;
    }

    @Nullable
    DropReason receive(Packet packet, Port inPort) {
        if (state == QpState.ERR) {
            return DropReason.QP_STATE;
        }
        if (packet.opcode == Opcode.CNP) {
            return transport != null && paths.obey(packet, inPort) ? null : DropReason.QP_STATE;
        }
        if (transport == null || packet.opcode.service() != type || !paths.admit(packet, inPort)) {
            events().failed(
                            transport == null
                                    ? Check.NOT_CONNECTED
                                    : packet.opcode.service() != type ? Check.TRANSPORT : Check.PATH);
            return DropReason.QP_STATE;
        }
        if (!Pkey.match(packet.pkey, inPort.pkey(pkeyIndex()))) {
            inPort.count(PortCounter.PKEY_VIOLATIONS, 1);
            events().failed(Check.PKEY, packet.pkey, inPort.pkey(pkeyIndex()));
            return DropReason.BAD_PKEY;
        }
        if (state == QpState.RTR && type != QpType.UD && !heardFromPeer) {
            heardFromPeer = true;
            raiseUnlessMute(AsyncEvent.Type.COMM_EST);
        }
        if (packet.ecn == TrafficClass.CONGESTED) {
            paths.marked(packet, inPort);
        }
        heardAt = adapter.clock().now();
        return transport.receive(packet);
    }

    void raise(AsyncEvent.Type event) {
        context.raise(new AsyncEvent(event, this, null, null, 0), this);
    }

    @Nullable
    Transport transport() {
        return transport;
    }

    /** Returns this QP's row in the table of {@link Adapter#inspect}. */
    List<Object> row() {
        return Table.row(
                Table.hex(number),
                type.name(),
                state.name(),
                Table.hex(destQpn()),
                queues.sendsOutstanding(),
                queues.usesSrq() ? "srq" : (Object) queues.receivesPosted(),
                transport == null || state == QpState.ERR ? "" : transport.describe());
    }

    void migrated() {
        raise(AsyncEvent.Type.PATH_MIG);
        requireNonNull(transport).migrated();
    }

    void release(QpEnding how) {
        noteEnd(how);
        state = QpState.RESET;
        reset();
        adapter.forget(this);
    }

    private void start(SendWqe wqe) {
        context.thread.charge(Cost.POST_SEND);
        if (state == QpState.ERR) {
            events().postedInError();
        }
        if (state == QpState.ERR || state == QpState.SQE) {
            queues.flushSends();
        } else {
            requireNonNull(transport).posted(wqe);
        }
    }

    private void noteIfGivenUp() {
        if (queues.stalledFor(adapter.clock().now()) > 0) {
            onGivenUp.run();
        }
    }

    private void noteEnd(QpEnding how) {
        if (transport != null && state != QpState.ERR && !disconnected) {
            events().ended(how);
        }
    }

    private void enter(QpState next) {
        QpState previous = state;
        state = next;
        if (next != previous) {
            Recorder recorder = adapter.recorder();
            if (recorder.isTracing()) {
                recorder.emit(new VerbsEvent.QpStateChanged(recorder.now(), recorder.node(), number, next));
            }
        }
        switch (next) {
            case RESET -> reset();
            case RTR -> transport = previous == QpState.RTR ? transport : adapter.newTransport(this);
            case RTS -> {
                if (previous == QpState.RTR) {
                    requireNonNull(transport).startSending();
                } else {
                    requireNonNull(transport).resume();
                }
            }
            case SQD -> checkDrained();
            case SQE -> queues.flushSends();
            case ERR -> flush(previous);
            case INIT -> {}
        }
    }

    private void flush(QpState previous) {
        if (transport != null) {
            transport.stop();
        }
        queues.flushReceives();
        queues.flushSends();
        if (queues.usesSrq() && previous != QpState.ERR) {
            raiseUnlessMute(AsyncEvent.Type.QP_LAST_WQE_REACHED);
        }
    }

    private void reset() {
        if (transport != null) {
            transport.stop();
            transport = null;
        }
        queues.discard();
        paths.clear();
        heardFromPeer = false;
        disconnected = false;
        events = null;
    }

    private void raiseUnlessMute(AsyncEvent.Type event) {
        if (!adapter.has(Quirk.NO_QP_EVENTS)) {
            raise(event);
        }
    }
}
