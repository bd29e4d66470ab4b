package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Qpn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The verbs state of an adapter during one boot: its QPs, memory keys, multicast groups and ports. */
public final class Adapter {
    private static final int FIRST_QPN = 0x11;
    private static final long TICK = 4 * MILLISECOND;

    final Keys keys;
    final Attachments attachments;

    private final Node node;
    private final Quirks quirks;
    /** A bit for each quirk that the adapter has. Every packet asks for several. */
    private final long present;

    private final Recorder recorder;
    private final DeviceAttributes attributes;
    private final Clock clock;
    private final AdapterPort[] ports;
    private final int defaultPort;
    private final Function<Qp, Transport> transports;
    private final RandomGenerator random;
    private final long tickPhase;
    private final int minAckTimeout;
    private final Int2ObjectHashMap<Qp> qps = new Int2ObjectHashMap<>();
    private final List<VerbsContext> contexts = new ArrayList<>();
    private int nextQpn = FIRST_QPN;
    private int srqsMade;
    private boolean removed;

    /** Creates the adapter. {@code ports} is indexed by port number minus 1. */
    public Adapter(
            Node node,
            Quirks quirks,
            OptionalInt maxQp,
            Clock clock,
            List<AdapterPort> ports,
            int defaultPort,
            Function<Qp, Transport> transports,
            RandomGenerator random) {
        this.random = random;
        keys = new Keys(random);
        this.node = node;
        this.quirks = quirks;
        long bits = Stream.of(Quirk.values())
                .filter(quirks::has)
                .mapToLong(Adapter::bitOf)
                .sum();
        recorder = node.recorder();
        if (!ports.get(0).port().isEthernet()) {
            bits &= ~bitOf(Quirk.ADAPTIVE_RETRANSMISSION);
        }
        present = bits;
        minAckTimeout = quirks.overrides().minAckTimeout().orElse(0);
        this.clock = clock;
        this.ports = ports.toArray(AdapterPort[]::new);
        this.defaultPort = defaultPort;
        this.transports = transports;
        attributes = quirks.model()
                .attributes(node.topology().deviceName(node.id()), node.spec().guid(), ports.size(), maxQp);
        attachments = new Attachments(attributes);
        tickPhase = random.nextLong(TICK);
    }

    public long guid() {
        return attributes.nodeGuid();
    }

    public DeviceAttributes attributes() {
        return attributes;
    }

    public boolean has(Quirk quirk) {
        return (present & bitOf(quirk)) != 0;
    }

    /** Returns the least exponent that the adapter uses for an ACK timeout, or 0 if it takes any. */
    public int minAckTimeout() {
        return minAckTimeout;
    }

    public Quirks quirks() {
        return quirks;
    }

    public Clock clock() {
        return clock;
    }

    public int nodeId() {
        return node.id();
    }

    public Topology topology() {
        return node.topology();
    }

    public Recorder recorder() {
        return recorder;
    }

    public AdapterPort defaultPort() {
        return port(defaultPort);
    }

    public AdapterPort port(int number) {
        if (number < 1 || number > ports.length) {
            throw new RdmaException(Errno.EINVAL, "the adapter has no port " + number);
        }
        return ports[number - 1];
    }

    /** Returns the port that has the GID, or the default port if none has it. */
    public AdapterPort portWith(Gid gid) {
        return ports.length == 1
                ? ports[0]
                : Stream.of(ports)
                        .filter(port -> port.gids().indexOf(gid) >= 0)
                        .findFirst()
                        .orElse(defaultPort());
    }

    public @Nullable Qp qp(int number) {
        return qps.get(number);
    }

    public boolean isRemoved() {
        return removed;
    }

    /**
     * Returns a transport timer's real delay. A kernel timer waits for the current tick to end, then for whole ticks.
     */
    public long timerDelay(long nominal, boolean roundUp) {
        if (!has(Quirk.TIMER_TICK)) {
            return nominal;
        }
        long ticks = Math.max(1, (nominal + (roundUp ? TICK - 1 : 0)) / TICK);
        return (ticks + 1) * TICK - (clock.now() + tickPhase) % TICK;
    }

    public VerbsContext open(Caller thread) {
        if (removed) {
            throw new RdmaException(Errno.ENODEV, "the adapter has been removed");
        }
        VerbsContext context = new VerbsContext(this, thread, random);
        contexts.add(context);
        return context;
    }

    /** Gives the packet to its queue pair. Returns why that was not possible, or null. */
    public @Nullable DropReason deliver(Packet packet, Port port) {
        if (packet.isMulticast()) {
            return attachments.deliver(packet, port);
        }
        Qp qp = qps.get(packet.destQp);
        return qp == null ? DropReason.NO_QP : qp.receive(packet, port);
    }

    public boolean isAttachedTo(Gid group) {
        return attachments.has(group);
    }

    /** Raises the asynchronous events for a port's change in every context, and returns their types. */
    public List<AsyncEvent.Type> portChanged(Port port) {
        List<AsyncEvent.Type> changes = port(port.number()).changes();
        changes.forEach(type -> raise(type, port));
        return changes;
    }

    public void raise(AsyncEvent.Type type, Port port) {
        contexts.forEach(context -> context.raise(new AsyncEvent(type, null, null, null, port.number()), null));
    }

    /** Deletes the GIDs of the adapter's IP addresses. Every context hears of each. */
    public void deleteGids() {
        defaultPort().gids().deleteAddresses(this::gidChanged);
    }

    /** Adds those GIDs again, at the indices that nothing refers to. Every context hears of each. */
    public void addGids() {
        BitSet held = new BitSet();
        qps.values().stream()
                .filter(qp -> qp.portNumber() == defaultPort)
                .forEach(qp -> held.set(qp.paths().gidIndex()));
        IntStream.range(0, GidTable.ROCE_LENGTH)
                .filter(index -> contexts.stream().anyMatch(context -> context.refersToGid(index)))
                .forEach(held::set);
        defaultPort().gids().addAddresses(held, this::gidChanged);
    }

    /** Removes the adapter: closes every verbs context and raises DEVICE_FATAL on it. */
    public void remove() {
        removed = true;
        for (VerbsContext context : List.copyOf(contexts)) {
            context.close();
            context.raise(new AsyncEvent(AsyncEvent.Type.DEVICE_FATAL, null, null, null, 0), null);
        }
    }

    public void restore() {
        removed = false;
    }

    /** Adds how many objects of each kind exist. QPs, keys and groups are counted in the adapter's own tables. */
    public void countResources(Map<String, Integer> counts) {
        for (Resource kind : Resource.values()) {
            counts.put(kind.toString(), held(kind));
        }
        counts.put(Resource.QP.toString(), qps.size());
        counts.put(Resource.MR.toString(), keys.regionCount());
        counts.put(Resource.MW.toString(), keys.windowCount());
        counts.put("mcast_group", attachments.size());
    }

    public Table inspect() {
        return Table.of(
                "queue pairs",
                "qpn type state peer_qpn sends receives waiting_for",
                inOrder().map(Qp::row));
    }

    /**
     * Reports the QPs in ERR that still hold requests, all of which should have been flushed. The QPs of a paused
     * process are skipped, because it may be about to destroy them.
     */
    public void audit(long time, Consumer<EvidenceEvent> found) {
        inOrder()
                .filter(qp -> !qp.context.thread.isPaused())
                .filter(qp -> qp.state() == QpState.ERR && time - qp.queues().lastPostedAt() >= Time.SECOND)
                .forEach(qp -> {
                    int held = qp.queues().sendsOutstanding() + qp.queues().receivesPosted();
                    if (held > 0) {
                        found.accept(new EvidenceEvent.RequestsUnflushed(time, node.id(), qp.number(), held));
                    }
                });
    }

    /** Records what the queue pairs and the ports still wait for. */
    public void runEnds(Map<VerbsContext, WaitingQps.Owner> owners) {
        WaitingQps.record(this, owners);
        Stream.of(ports).forEach(port -> port.transmitter().runEnds());
    }

    /** How long each of a context's stalled queue pairs has made no progress. */
    LongStream stalls(VerbsContext context, long time) {
        return inOrder()
                .filter(qp -> qp.context == context)
                .mapToLong(qp -> qp.queues().stalledFor(time))
                .filter(stall -> stall > 0);
    }

    public DeviceModel model() {
        return quirks.model();
    }

    /** How many entries a queue holds if this many were asked for. */
    int queueSize(int wanted) {
        return has(Quirk.SOFTWARE_RINGS) ? Math.max(0, 2 * Integer.highestOneBit(wanted) - 1) : wanted;
    }

    boolean hasByteRings() {
        return quirks.rxeSlotOffset() != 0;
    }

    int held(Resource kind) {
        int held = 0;
        for (VerbsContext context : contexts) {
            held += context.held(kind);
        }
        return held;
    }

    /** Registers a QP, and returns the QPN assigned to it. */
    int add(Qp qp) {
        nextQpn = has(Quirk.REUSES_QPNS) ? FIRST_QPN : nextQpn;
        int number;
        do {
            number = nextQpn;
            nextQpn = number == Qpn.MAX ? FIRST_QPN : number + 1;
        } while (qps.containsKey(number));
        qps.put(number, qp);
        return number;
    }

    int newSrqNumber() {
        return ++srqsMade;
    }

    void forget(Qp qp) {
        qps.remove(qp.number(), qp);
        attachments.detachAll(qp);
    }

    Transport newTransport(Qp qp) {
        return transports.apply(qp);
    }

    /** Frees a context's QPs and keys. The QPs go in the order of their numbers, since each may record its end. */
    void release(VerbsContext context) {
        contexts.remove(context);
        qps.values().stream()
                .filter(qp -> qp.context == context)
                .sorted(Comparator.comparingInt(Qp::number))
                .toList()
                .forEach(qp -> qp.release(VerbsEvent.QpEnding.CLOSED));
        keys.release(context);
    }

    Stream<Qp> inOrder() {
        return qps.values().stream().sorted(Comparator.comparingInt(Qp::number));
    }

    private void gidChanged() {
        raise(AsyncEvent.Type.GID_CHANGE, defaultPort().port());
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave this class.
    private static long bitOf(Quirk quirk) {
        return 1L << quirk.ordinal();
    }
}
