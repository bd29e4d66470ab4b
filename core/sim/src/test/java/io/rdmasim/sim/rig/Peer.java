package io.rdmasim.sim.rig;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.LinkLayer;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A queue pair on a host of a {@link Rig}, with its memory, brought up by hand. */
public final class Peer {
    public static final int MTU = 1024;
    public static final int QKEY = 0x1234;
    public static final int MEMORY_BYTES = 1 << 22;
    public static final int REMOTE_ACCESS = Access.REMOTE_WRITE | Access.REMOTE_READ | Access.REMOTE_ATOMIC;

    public final Device device;
    public final ProtectionDomain pd;
    public final CompletionQueue cq;
    public final MemoryRegion memory;
    public final QueuePair qp;
    public final int lid;
    public final List<AsyncEvent.Type> asyncEvents = new ArrayList<>();

    private final QpType type;

    public Peer(Rig rig, String host, QpType type) {
        this(rig, host, type, 1000);
    }

    public Peer(Rig rig, String host, QpType type, int cqDepth) {
        this(rig, host, type, device -> device.createCq(cqDepth), pd -> null);
    }

    public Peer(
            Rig rig,
            String host,
            QpType type,
            Function<Device, CompletionQueue> newCq,
            Function<ProtectionDomain, SharedReceiveQueue> newSrq) {
        this.type = type;
        device = rig.process(host).device();
        device.onAsyncEvent(event -> asyncEvents.add(event.type()));
        pd = device.allocPd();
        cq = newCq.apply(device);
        lid = device.port(device.defaultPort()).lid();
        memory = pd.regMr(MEMORY_BYTES, Access.LOCAL_WRITE | Access.MW_BIND | REMOTE_ACCESS);
        qp = pd.createQp(new QpInit(type, cq, cq, new QpCapacity(100, 100, 4, 4, 64), newSrq.apply(pd)));
    }

    /** Both ends, with a timeout of 67 ms and six retries of each kind. {@code change} may alter each step of either. */
    public static void connect(Peer a, Peer b, BiConsumer<Peer, QpAttributes> change) {
        a.connect(b, attributes -> change.accept(a, attributes));
        b.connect(a, attributes -> change.accept(b, attributes));
    }

    public static void connect(Peer a, Peer b) {
        connect(a, b, (peer, attributes) -> {});
    }

    /** For {@link #connect}: gives the attribute another value, in the step that sets it. */
    public static void override(QpAttributes step, QpAttr attribute, int value) {
        if (step.mask().contains(attribute)) {
            step.set(attribute, value);
        }
    }

    /** Both ends start at this PSN. */
    public void connect(Peer other, int psn, int timeout, int retries, int rnrRetries) {
        connect(
                other,
                step -> Map.of(
                                QpAttr.RQ_PSN,
                                psn,
                                QpAttr.SQ_PSN,
                                psn,
                                QpAttr.TIMEOUT,
                                timeout,
                                QpAttr.RETRY_CNT,
                                retries,
                                QpAttr.RNR_RETRY,
                                rnrRetries)
                        .forEach((attribute, value) -> override(step, attribute, value)));
    }

    public void connect(Peer other, Consumer<QpAttributes> change) {
        for (QpAttributes step : steps(other)) {
            change.accept(step);
            qp.modify(step);
        }
    }

    /** To INIT, RTR and RTS. */
    public List<QpAttributes> steps(Peer other) {
        QpAttributes init = QpAttributes.to(QpState.INIT).set(QpAttr.PORT, 1).set(QpAttr.PKEY_INDEX, 0);
        QpAttributes receiving = QpAttributes.to(QpState.RTR);
        QpAttributes sending = QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, 0x100);
        if (type == QpType.UD) {
            init.set(QpAttr.QKEY, QKEY);
        } else {
            init.set(QpAttr.ACCESS_FLAGS, REMOTE_ACCESS);
            receiving
                    .path(pathTo(other))
                    .set(QpAttr.PATH_MTU, MTU)
                    .set(QpAttr.DEST_QPN, other.qp.number())
                    .set(QpAttr.RQ_PSN, 0x100);
        }
        if (type == QpType.RC) {
            receiving.set(QpAttr.MAX_DEST_RD_ATOMIC, 4).set(QpAttr.MIN_RNR_TIMER, 24);
            sending.set(QpAttr.TIMEOUT, 14)
                    .set(QpAttr.RETRY_CNT, 6)
                    .set(QpAttr.RNR_RETRY, 6)
                    .set(QpAttr.MAX_QP_RD_ATOMIC, 4);
        }
        return List.of(init, receiving, sending);
    }

    public AhAttributes pathTo(Peer other) {
        return device.port(1).linkLayer() == LinkLayer.INFINIBAND
                ? AhAttributes.local(1, other.lid)
                : pathTo(other, device.defaultGidIndex(), other.device.defaultGidIndex());
    }

    public AhAttributes pathTo(Peer other, int ownGidIndex, int otherGidIndex) {
        return AhAttributes.global(
                1, other.lid, other.device.gids(1).get(otherGidIndex).gid(), ownGidIndex);
    }

    public void post(SendRequest... requests) {
        qp.postSend(requests);
    }

    public void send(long wrId, int length) {
        post(SendRequest.send(wrId, memory.sge(0, length)));
    }

    public void receive(long wrId, long offset, int length) {
        qp.postRecv(wrId, memory.sge(offset, length));
    }

    /** Between the same offsets of the two memories. */
    public SendRequest read(long wrId, Peer from, long offset, int length) {
        return SendRequest.read(wrId, from.memory.address() + offset, from.memory.rkey(), memory.sge(offset, length));
    }

    public SendRequest write(long wrId, Peer to, long offset, int length) {
        return SendRequest.write(wrId, to.memory.address() + offset, to.memory.rkey(), memory.sge(offset, length));
    }

    public long word(long offset) {
        return ByteBuffer.wrap(memory.read(offset, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }

    public List<WorkCompletion> poll() {
        return Stream.generate(cq::poll).takeWhile(Objects::nonNull).toList();
    }

    /** The completions as "wr_id STATUS". */
    public List<String> statuses() {
        return poll().stream()
                .map(completion -> completion.wrId() + " " + completion.status())
                .toList();
    }

    public void close() {
        qp.destroy();
        memory.deregister();
        cq.destroy();
        pd.deallocate();
    }
}
