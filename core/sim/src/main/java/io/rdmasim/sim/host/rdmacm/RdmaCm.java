package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Device;
import io.rdmasim.api.Gid;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.os.AppThread;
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

    /** An id that is kept for this long after its last event has been forgotten. */
    private static final long FORGOTTEN = 10 * Time.SECOND;

    final List<CmaDevice> devices;
    final WorkQueue addressQueue;
    private final Function<String, @Nullable Gid> names;
    private final List<IdChannel> channels = new ArrayList<>();

    /** {@code names} gives the address of a machine's or an adapter's name. */
    public RdmaCm(List<CmaDevice> devices, Function<String, @Nullable Gid> names, Cpu cpu) {
        this.devices = devices;
        this.names = names;
        addressQueue = new WorkQueue(devices.get(0).adapter.clock(), cpu.times(Cost.RESOLVE_ADDR));
    }

    /** {@code home} is the adapter that the process uses by default, and {@code contexts} gives its handle on any. */
    public IdChannel openChannel(AppThread thread, CmaDevice home, Function<Adapter, Device> contexts) {
        IdChannel channel = new IdChannel(this, thread, home, contexts);
        channels.add(channel);
        return channel;
    }

    /** The ids of a driver, which serves one adapter. */
    public KernelIds openKernelChannel(
            AppThread worker, CmaDevice device, Supplier<Device> context, Clock clock, Cpu cpu) {
        KernelIds channel = new KernelIds(this, worker, device, context, clock, cpu);
        channels.add(channel);
        return channel;
    }

    /** The adapter is about to go. Listeners stay, and take requests again when it is back. */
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

    /** Items on the address queue. */
    public int backlog() {
        return addressQueue.length();
    }

    public Table inspect(CmaDevice device) {
        return Table.of(
                "rdma_cm ids",
                "space state port peer_port local_id qpn unread_requests",
                idsOn(device).stream().map(RdmaId::row));
    }

    /** A paused process may have been about to destroy an id, so it is not accused. */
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
        Gid parsed = addressOf(address);
        return devices.stream()
                .filter(device ->
                        parsed == null ? device.adapter.attributes().name().equals(address) : device.has(parsed))
                .findFirst()
                .orElse(null);
    }

    /**
     * The adapter by which an unbound id reaches an address. Each rail is taken for an IP subnet, so the route leads through
     * the adapter that has the same name as the destination's. Without one, it leads through {@code fallback}.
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

    private List<RdmaId> idsOn(CmaDevice device) {
        return ids().stream().filter(id -> id.device == device).toList();
    }

    private List<RdmaId> ids() {
        return channels.stream().flatMap(channel -> channel.ids().stream()).toList();
    }
}
