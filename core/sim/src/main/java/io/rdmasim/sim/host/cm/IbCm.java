package io.rdmasim.sim.host.cm;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.AdapterPort;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.CmDreq;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmMra;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmRtu;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.SidrRep;
import io.rdmasim.sim.wire.SidrReq;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** An adapter's connection manager, ib_cm. It holds the tables of ids and listeners, and sends their messages. */
public final class IbCm {
    /** The high half of a transaction id tells which of a host's agents sent the MAD (cm_form_tid). */
    private static final long AGENT = 2;

    final CmEvents events;
    final PeerIndex peers = new PeerIndex();

    private final Adapter adapter;
    private final MadLayer mads;
    private final int idOperand;
    private final Int2ObjectHashMap<CmConnection> byLocalId = new Int2ObjectHashMap<>();

    private final Long2ObjectHashMap<CmListener> listeners = new Long2ObjectHashMap<>();
    private final Sidr sidr = new Sidr(this);
    private final List<WorkQueue> workers;
    private int nextWorker;
    private int idCounter;

    public IbCm(Adapter adapter, MadLayer mads, Cpu cpu, int workerCount, RandomGenerator random) {
        this.adapter = adapter;
        events = new CmEvents(adapter.recorder(), adapter.topology());
        this.mads = mads;
        idOperand = random.nextInt();
        CmReceiver receiver = new CmReceiver(this);
        workers = Stream.generate(() -> new WorkQueue(adapter.clock(), cpu.times(Cost.CM_WORK)))
                .limit(workerCount)
                .toList();
        mads.register(Mad.CLASS_CM, (mad, from) -> later(() -> receiver.receive(mad, from)));
    }

    public void listen(long serviceId, CmListener listener) {
        listeners.put(serviceId, listener);
        events.listening(serviceId, true);
    }

    public void stopListening(long serviceId) {
        listeners.remove(serviceId);
        events.listening(serviceId, false);
    }

    public Sidr sidr() {
        return sidr;
    }

    /** Sends a REQ from a new id. */
    public CmConnection connect(PathRecord path, CmTerms terms, Payload privateData, CmConsumer consumer) {
        CmConnection connection = newConnection(newId(), pathOf(path));
        connection.consumer = consumer;
        connection.sendReq(path, terms, privateData);
        return connection;
    }

    /**
     * Converts a path record to a path from the port that has its source GID. The path has a GRH if its hop limit is
     * above 1, as it always is on RoCE.
     */
    public Path pathOf(PathRecord path) {
        AdapterPort port = adapter.portWith(path.sgid());
        if (path.hopLimit() <= 1) {
            int pkeyIndex = Math.max(0, port.port().settings().indexOfPartition(path.pkey()));
            return new Path(
                    port.port().number(),
                    path.dlid(),
                    null,
                    path.serviceLevel(),
                    path.slid() - port.port().lid(),
                    pkeyIndex,
                    LinkRate.gbpsOfPathRate(path.rate()),
                    null);
        }
        return port.resolve(
                AhAttributes.global(port.port().number(), path.dlid(), path.dgid(), port.sourceIndexOf(path.sgid()))
                        .withHopLimit(path.hopLimit())
                        .withTrafficClass(path.trafficClass())
                        .withFlowLabel(path.flowLabel()));
    }

    /** Returns the total number of entries in the tables of ids and listeners. */
    public int size() {
        return byLocalId.size() + peers.size() + listeners.size() + sidr.size();
    }

    /** Returns how many items wait for a worker. */
    public int backlog() {
        return workers.stream().mapToInt(WorkQueue::length).sum();
    }

    public Table inspect() {
        return Table.of(
                "ib_cm ids",
                "local_id remote_id state qpn timer_s",
                byLocalId.values().stream()
                        .sorted(Comparator.comparingLong(
                                        (CmConnection id) -> id.side().since())
                                .thenComparingInt(CmConnection::localId))
                        .map(CmConnection::row));
    }

    Adapter adapter() {
        return adapter;
    }

    /**
     * Allocates a local id. Linux leaves the counter in host byte order, so on the wire the top byte changes first
     * (cm_alloc_id_priv).
     */
    int newId() {
        int id;
        do {
            id = Integer.reverseBytes(idCounter++) ^ idOperand;
        } while (id == 0 || byLocalId.containsKey(id));
        return id;
    }

    /**
     * Returns the return path that a REQ describes. The flow label is taken from the REQ, because an IPv4 header does
     * not carry one.
     */
    Path pathBack(CmReq.Path path, Path from) {
        GlobalRoute route = from.global();
        return route == null
                ? from.atRate(LinkRate.gbpsOfPathRate(path.rate()))
                : from.with(new GlobalRoute(
                        route.type(),
                        path.remoteGid(),
                        path.localGid(),
                        path.flowLabel(),
                        path.trafficClass(),
                        path.hopLimit(),
                        0));
    }

    /** Queues a step on the next worker in turn. With several workers, a step can overtake the one before it. */
    void later(Runnable step) {
        workers.get(nextWorker).add(step);
        nextWorker = (nextWorker + 1) % workers.size();
    }

    CmConnection newConnection(int id, Path peer) {
        CmConnection connection =
                new CmConnection(this, id, adapter.port(peer.port()).keep(peer));
        byLocalId.put(id, connection);
        return connection;
    }

    long transactionIdOf(int localId) {
        return AGENT << 32 | Integer.toUnsignedLong(Integer.reverseBytes(localId));
    }

    @Nullable
    CmListener listener(long serviceId) {
        return listeners.get(serviceId);
    }

    /** Returns the connection that has both ids, or null. {@code remoteId} is 0 for one that still awaits its REP. */
    @Nullable
    CmConnection find(int localId, int remoteId) {
        CmConnection connection = byLocalId.get(localId);
        return connection != null && connection.remoteId() == remoteId ? connection : null;
    }

    void remove(CmConnection connection) {
        byLocalId.remove(connection.localId());
    }

    void send(CmMessage message, long transactionId, Path to) {
        count(message, to);
        mads.send(message.encode(transactionId), to);
    }

    private void count(CmMessage message, Path to) {
        Recorder recorder = adapter.recorder();
        if (message instanceof CmReq) {
            recorder.count(Counter.CM_REQ);
            recorder.observer().tally().requests(adapter.clock().now() / SECOND, 1);
        } else if (message instanceof CmRej reject) {
            recorder.count(Counter.CM_REJ);
            recorder.observer().tally().add(Counter.CM_REJ.metric() + "." + reject.reason(), 1);
            events.sent(reject, to);
        } else if (message instanceof CmRep) {
            recorder.count(Counter.CM_REP);
        } else if (message instanceof CmRtu) {
            recorder.count(Counter.CM_RTU);
        } else if (message instanceof CmMra) {
            recorder.count(Counter.CM_MRA);
        } else if (message instanceof SidrReq) {
            recorder.count(Counter.CM_SIDR_REQ);
        } else if (message instanceof SidrRep) {
            recorder.count(Counter.CM_SIDR_REP);
        } else {
            recorder.count(message instanceof CmDreq ? Counter.CM_DREQ : Counter.CM_DREP);
        }
    }
}
