package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.cm.IbCm;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.observe.Clue;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.Psn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What all of a host's rdma_cm ids share: the port spaces, the address queue and the layers below. */
public final class RdmaCm {
    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int LAST_EPHEMERAL_PORT = 60999;

    /** An id that is kept for this long after its last event has been forgotten. */
    private static final long FORGOTTEN = 10 * Time.SECOND;

    final Adapter adapter;
    final IbCm cm;
    final Network network;
    final WorkQueue addressQueue;

    private final Function<String, @Nullable Gid> names;
    private final RandomGenerator random;
    private final Map<ServiceSpace, BitSet> ports = new EnumMap<>(ServiceSpace.class);
    private final List<IdChannel> channels = new ArrayList<>();

    /** {@code names} gives the address of a host's name. */
    public RdmaCm(
            Adapter adapter,
            IbCm cm,
            Network network,
            Function<String, @Nullable Gid> names,
            Cpu cpu,
            RandomGenerator random) {
        this.adapter = adapter;
        this.cm = cm;
        this.network = network;
        this.names = names;
        this.random = random;
        addressQueue = new WorkQueue(adapter.clock(), cpu.times(Cost.RESOLVE_ADDR));
    }

    public IdChannel openChannel(AppThread thread) {
        IdChannel channel = new IdChannel(this, thread);
        channels.add(channel);
        return channel;
    }

    public KernelIds openKernelChannel(AppThread worker, Clock clock, Cpu cpu) {
        KernelIds channel = new KernelIds(this, worker, clock, cpu);
        channels.add(channel);
        return channel;
    }

    /** The adapter is about to go. Listeners belong to no device, and stay. */
    public void deviceRemoved() {
        ids().forEach(RdmaId::deviceRemoved);
    }

    /** The network interface behind the host's address has changed, as when a bond fails over. */
    public void addressChanged() {
        ids().forEach(RdmaId::addressChanged);
    }

    public void countResources(Map<String, Integer> counts) {
        counts.put("cm_id", ids().size());
        counts.put(
                "cm_port", ports.values().stream().mapToInt(BitSet::cardinality).sum());
        counts.put("ib_cm_id", cm.size());
    }

    /** Items on the address queue. */
    public int backlog() {
        return addressQueue.length();
    }

    public Table inspect() {
        return Table.of(
                "rdma_cm ids",
                "space state port peer_port local_id qpn unread_requests",
                ids().stream().map(RdmaId::row));
    }

    /** A paused process may have been about to destroy an id, so it is not accused. */
    public void audit(long time, int node, Consumer<Clue> found) {
        ids().stream()
                .filter(id -> !id.channel.thread.isPaused())
                .filter(id -> time - id.deadSince() >= FORGOTTEN)
                .forEach(id -> found.accept(Clue.of(
                        Clue.Kind.ID_KEPT, time, node, Integer.toUnsignedLong(id.localId()), time - id.deadSince())));
    }

    void closed(IdChannel channel) {
        channels.remove(channel);
    }

    public @Nullable Gid addressOf(String host) {
        Gid named = names.apply(host);
        return named != null ? named : Addresses.parse(host);
    }

    void bind(ServiceSpace space, int port) {
        if (port < 1 || port > 0xffff) {
            throw new RdmaException(Errno.EINVAL, "there is no port " + port);
        }
        if (ports(space).get(port)) {
            throw new RdmaException(Errno.EADDRINUSE, "port " + port + " is in use");
        }
        ports(space).set(port);
    }

    int bindAny(ServiceSpace space) {
        int port = ports(space).nextClearBit(random.nextInt(FIRST_EPHEMERAL_PORT, LAST_EPHEMERAL_PORT + 1));
        if (port > LAST_EPHEMERAL_PORT) {
            port = ports(space).nextClearBit(FIRST_EPHEMERAL_PORT);
        }
        if (port > LAST_EPHEMERAL_PORT) {
            throw new RdmaException(Errno.EADDRNOTAVAIL, "every ephemeral port is in use");
        }
        ports(space).set(port);
        return port;
    }

    void unbind(ServiceSpace space, int port) {
        ports(space).clear(port);
    }

    int newPsn() {
        return random.nextInt() & Psn.MASK;
    }

    private BitSet ports(ServiceSpace space) {
        return ports.computeIfAbsent(space, unused -> new BitSet());
    }

    private List<RdmaId> ids() {
        return channels.stream().flatMap(channel -> channel.ids().stream()).toList();
    }
}
