package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Device;
import io.rdmasim.api.Gid;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.observe.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all of a machine's rdma_cm ids share: its adapters and its one address queue. */
public final class RdmaCm {

    /** An id that still exists this long after its final event is reported as leaked. */
    private static final long FORGOTTEN = 10 * Time.SECOND;

    final List<CmaDevice> devices;
    final WorkQueue addressQueue;

    /** How many ids and unread events the machine's real programs hold. */
    int heldForPrograms;

    private final Function<String, @Nullable Gid> names;
    private final List<IdChannel> channels = new ArrayList<>();

    // An app binds all its ids to one address, which is therefore parsed once.
    private @Nullable String lastBound;
    private @Nullable CmaDevice lastBoundDevice;

    /** Creates a machine's rdma_cm. {@code names} resolves the name of a machine or an adapter to its address. */
    public RdmaCm(List<CmaDevice> devices, Function<String, @Nullable Gid> names, Cpu cpu) {
        this.devices = devices;
        this.names = names;
        addressQueue = new WorkQueue(devices.get(0).adapter.clock(), cpu.times(Cost.RESOLVE_ADDR));
    }

    /**
     * Opens a process's event channel. {@code home} is its default adapter, and {@code contexts} gives its verbs
     * context for any adapter.
     */
    public IdChannel openChannel(Caller thread, CmaDevice home, Function<Adapter, Device> contexts) {
        IdChannel channel = new IdChannel(this, thread, home, contexts);
        channels.add(channel);
        return channel;
    }

    /** Opens a real program's channel. {@code onEvent} runs whenever an event has been queued. */
    public UserChannel openUserChannel(Caller caller, CmaDevice home, Runnable onEvent) {
        UserChannel channel = new UserChannel(this, caller, home, onEvent);
        channels.add(channel);
        return channel;
    }

    /** Opens the channel of a kernel driver, whose ids all use one adapter. */
    public KernelIds openKernelChannel(
            Caller worker, CmaDevice device, Supplier<Device> context, Clock clock, Cpu cpu) {
        KernelIds channel = new KernelIds(this, worker, device, context, clock, cpu);
        channels.add(channel);
        return channel;
    }

    /**
     * Tells the ids that an adapter is about to be removed. Listeners remain, and take requests again when it is back.
     */
    public void deviceRemoved(CmaDevice device) {
        ids().forEach(id -> id.deviceRemoved(device));
    }

    /** The network interface behind the adapter's address has changed, as when a bond fails over. */
    public void addressChanged(CmaDevice device) {
        idsOn(device).forEach(RdmaId::addressChanged);
    }

    public void countResources(Map<String, Integer> counts) {
        counts.put("cm_id", ids().size());
        counts.put("cm_port", devices.stream().mapToInt(CmaDevice::portsInUse).sum());
        counts.put(
                "ib_cm_id",
                devices.stream().mapToInt(device -> device.cm.size()).sum());
    }

    /** Returns how many items are on the address queue. */
    public int backlog() {
        return addressQueue.length();
    }

    public Table inspect(CmaDevice device) {
        return Table.of(
                "rdma_cm ids",
                "space state port peer_port local_id qpn unread_requests",
                idsOn(device).stream().map(RdmaCm::row));
    }

    /**
     * Reports the adapter's leaked ids. A paused process is skipped, because it may have been about to destroy them.
     */
    public void audit(long time, CmaDevice device, Consumer<EvidenceEvent> found) {
        idsOn(device).stream()
                .filter(id -> !id.channel.thread.isPaused())
                .filter(id -> time - id.deadSince() >= FORGOTTEN)
                .forEach(id -> found.accept(
                        new EvidenceEvent.IdKept(time, device.adapter.nodeId(), id.localId(), time - id.deadSince())));
    }

    void closed(IdChannel channel) {
        channels.remove(channel);
    }

    public @Nullable Gid addressOf(String host) {
        Gid named = names.apply(host);
        return named != null ? named : Addresses.parse(host);
    }

    /** The adapter that has a local address, which may be given by the adapter's name. Null if none has it. */
    @Nullable
    CmaDevice deviceWith(String address) {
        if (!address.equals(lastBound)) {
            lastBound = address;
            lastBoundDevice = find(address);
        }
        return lastBoundDevice;
    }

    private @Nullable CmaDevice find(String address) {
        Gid parsed = addressOf(address);
        for (CmaDevice device : devices) {
            if (parsed == null ? device.adapter.attributes().name().equals(address) : device.has(parsed)) {
                return device;
            }
        }
        return null;
    }

    /**
     * Returns the adapter by which an unbound id reaches an address. Each rail is treated as an IP subnet, so this is
     * the adapter with the same name as the destination's, or {@code fallback} if there is none.
     */
    CmaDevice routeTo(Gid destination, CmaDevice fallback) {
        Topology topology = fallback.adapter.topology();
        Topology.PortRef owner = devices.size() == 1 ? null : Addresses.ownerOf(destination, topology);
        String rail = owner == null ? null : topology.deviceName(owner.node());
        return devices.stream()
                .filter(device -> device.adapter.attributes().name().equals(rail))
                .findFirst()
                .orElse(fallback);
    }

    private static List<Object> row(RdmaId id) {
        Side side = id.side();
        return Table.row(
                id.space.toString(),
                id.state.name(),
                id.binding.port,
                id.remotePort,
                Integer.toUnsignedLong(side.localId()),
                Table.hex(side.qpn()),
                id.backlog == null ? "" : (Object) id.backlog.unread());
    }

    private List<RdmaId> idsOn(CmaDevice device) {
        return ids().stream().filter(id -> id.device == device).toList();
    }

    private List<RdmaId> ids() {
        return channels.stream().flatMap(channel -> channel.ids().stream()).toList();
    }
}
