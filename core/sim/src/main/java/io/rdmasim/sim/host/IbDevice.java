package io.rdmasim.sim.host;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.cm.IbCm;
import io.rdmasim.sim.host.ethernet.EthernetInterface;
import io.rdmasim.sim.host.inet.TcpStack;
import io.rdmasim.sim.host.mad.GsiReceiveQueue;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Dcqcn;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.host.rdmacm.CmaDevice;
import io.rdmasim.sim.host.rdmacm.InfinibandNetwork;
import io.rdmasim.sim.host.rdmacm.Network;
import io.rdmasim.sim.host.rdmacm.RdmaCm;
import io.rdmasim.sim.host.rdmacm.RoceNetwork;
import io.rdmasim.sim.host.rxe.Transports;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.AdapterPort;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.Quirks;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's state for one adapter, from a boot to a crash: verbs, the MAD layer, ib_cm and the drivers above them.
 */
public final class IbDevice implements MadHost {
    private final Hca hca;
    private final Clock clock;
    private final Adapter adapter;
    private final MadLayer mads;
    private final Network network;
    private final IbCm cm;
    private final CmaDevice cma;
    private final Supplier<RdmaCm> rdmaCm;
    private final String address;
    private final Machine machine;
    private final int boot;
    private final Set<Driver> drivers = new LinkedHashSet<>();
    private final Map<Class<?>, Object> modules = new LinkedHashMap<>();
    private final List<Runnable> deviceListeners = new ArrayList<>();
    private final List<Runnable> removalListeners = new ArrayList<>(0);
    private final List<Port> cabledPorts;

    /** The Ethernet interfaces, indexed by port number minus 1. The list is empty on InfiniBand. */
    private final List<EthernetInterface> interfaces = new ArrayList<>();

    /** The receive queues of QP 1, indexed by port number minus 1. */
    private final List<GsiReceiveQueue> gsiQueues = new ArrayList<>();

    private final List<Runnable> portListeners = new ArrayList<>();
    private final List<Runnable> powerListeners = new ArrayList<>();

    /** How many faults keep the IP addresses off the interface. They may overlap. */
    private int addressRemovals;

    IbDevice(Hca hca, Supplier<RdmaCm> rdmaCm, Fabric fabric, int boot) {
        this.rdmaCm = rdmaCm;
        this.hca = hca;
        this.boot = boot;
        machine = hca.settings();
        address = Addresses.text(Addresses.of(hca.id(), fabric.roce()));
        Quirks device = machine.quirks();
        clock = new Clock(hca, "kernel");
        Topology topology = fabric.topology();
        RoceSettings roce = fabric.roce();
        cabledPorts = topology.cabledPorts(hca.id()).stream()
                .map(end -> hca.port(end.port()))
                .toList();
        int defaultPort = topology.defaultPort(hca.id()).port();
        List<AdapterPort> ports = new ArrayList<>();
        for (int number = 1; number <= hca.spec().portCount(); number++) {
            ports.add(addPort(
                    hca.port(number),
                    device,
                    roce != null && roce.marking() != null,
                    roce == null ? List.of() : addresses(number, defaultPort, roce)));
        }
        adapter = new Adapter(
                hca, device, machine.maxQp(), clock, ports, defaultPort, Transports::of, hca.random("verbs-" + boot));
        mads = new MadLayer(hca, clock, device.has(Quirk.LOOSE_FLAGS), hca.random("mad-" + boot));
        network = roce == null
                ? new InfinibandNetwork(
                        topology,
                        hca.id(),
                        hca.port(defaultPort),
                        mads,
                        new PathClient(mads, hca.port(defaultPort), clock, machine.pathCaching()))
                : new RoceNetwork(
                        adapter.defaultPort(),
                        interfaces.get(defaultPort - 1),
                        new WorkQueue(clock, hca.cpu().times(Cost.RESOLVE_ADDR)));
        cm = new IbCm(adapter, mads, hca.cpu(), machine.cmWorkers(), hca.random("ib-cm-" + boot));
        cma = new CmaDevice(adapter, cm, network, hca.random("rdma-cm-" + boot));
    }

    @Override
    public ManagedNode node() {
        return hca;
    }

    @Override
    public Port port() {
        return adapter.defaultPort().port();
    }

    public Adapter adapter() {
        return adapter;
    }

    @Override
    public MadLayer mads() {
        return mads;
    }

    @Override
    public void onPortChange(Runnable listener) {
        portListeners.add(listener);
    }

    @Override
    public void onPowerLoss(Runnable listener) {
        powerListeners.add(listener);
    }

    /** Returns the machine's end of the management network. */
    public TcpStack tcp() {
        return hca.host().tcp();
    }

    public IbCm cm() {
        return cm;
    }

    public Machine machine() {
        return machine;
    }

    public Cpu cpu() {
        return hca.cpu();
    }

    /** Returns a random stream that is separate for each purpose and each boot. */
    public RandomGenerator random(String purpose) {
        return hca.random(purpose + "-" + boot);
    }

    /** Resolves a host name or parses an IP address. Returns null if {@code name} is neither. */
    public @Nullable Gid addressOf(String name) {
        return rdmaCm().addressOf(name);
    }

    /** Makes rdma_cm resolve addresses through {@code arp}. Call this only on InfiniBand. */
    public void resolveAddressesBy(InfinibandNetwork.Arp arp) {
        ((InfinibandNetwork) network).use(arp);
    }

    /** Adds a listener that runs when the adapter is restored after a removal. */
    public void onDeviceAdded(Runnable listener) {
        deviceListeners.add(listener);
    }

    /** Adds a listener that runs just before the adapter is removed. */
    public void onDeviceRemoval(Runnable listener) {
        removalListeners.add(listener);
    }

    public List<Port> cabledPorts() {
        return cabledPorts;
    }

    public Driver load(String name) {
        Driver driver = new Driver(hca, this, name);
        drivers.add(driver);
        return driver;
    }

    /** Returns this boot's only instance of {@code type}, which {@code loader} creates on first use. */
    public <T> T module(Class<T> type, Function<IbDevice, T> loader) {
        return type.cast(modules.computeIfAbsent(type, unused -> loader.apply(this)));
    }

    /** Takes the IP addresses off the default port's interface, and their GIDs with them. Call this only on RoCE. */
    public void removeAddresses() {
        if (addressRemovals++ == 0) {
            netdev(port()).removeAddresses();
            adapter.deleteGids();
        }
    }

    /** Undoes {@link #removeAddresses}. A machine that has booted since then has its addresses already. */
    public void restoreAddresses() {
        if (addressRemovals > 0 && --addressRemovals == 0) {
            netdev(port()).restoreAddresses();
            adapter.addGids();
        }
    }

    void unloaded(Driver driver) {
        drivers.remove(driver);
    }

    void report(long time, Tally totals) {
        drivers.forEach(driver -> driver.report(time, totals));
        adapter.audit(time, totals.evidence()::add);
        rdmaCm().audit(time, cma, totals.evidence()::add);
    }

    List<Table> inspect() {
        return List.of(
                adapter.inspect(),
                rdmaCm().inspect(cma),
                cm.inspect(),
                Table.of(
                        "work queues",
                        "queue items",
                        Stream.of(
                                Table.row("ib_cm", cm.backlog()),
                                Table.row("addresses", rdmaCm().backlog()),
                                Table.row("MADs awaiting an answer", mads.outstanding()))));
    }

    void restoreDevice() {
        adapter.restore();
        deviceListeners.forEach(Runnable::run);
    }

    void powerLost() {
        drivers.forEach(driver -> driver.clock().stop());
        powerListeners.forEach(Runnable::run);
        discardMads(DropReason.LINK_DOWN);
        clock.stop();
    }

    void managerAsks(ManagedNode.Prompt prompt, Port port) {
        adapter.raise(
                prompt == ManagedNode.Prompt.REREGISTER
                        ? AsyncEvent.Type.CLIENT_REREGISTER
                        : AsyncEvent.Type.PKEY_CHANGE,
                port);
        if (port == port() && (prompt == ManagedNode.Prompt.REREGISTER || port.state() == PortState.ACTIVE)) {
            network.registrationsLost();
        }
    }

    RdmaCm rdmaCm() {
        return rdmaCm.get();
    }

    CmaDevice cma() {
        return cma;
    }

    /** The IP address that the adapter's name stands for. */
    String address() {
        return address;
    }

    void addressChanged() {
        rdmaCm().addressChanged(cma);
    }

    GsiReceiveQueue gsiQueue(Port port) {
        return gsiQueues.get(port.number() - 1);
    }

    EthernetInterface netdev(Port port) {
        return interfaces.get(port.number() - 1);
    }

    void portChanged(Port port) {
        if (port.isEthernet()) {
            netdev(port).linkChanged();
        }
        List<AsyncEvent.Type> changes = adapter.portChanged(port);
        if (port == port()) {
            if (changes.contains(AsyncEvent.Type.PORT_ERR) || changes.contains(AsyncEvent.Type.LID_CHANGE)) {
                network.registrationsLost();
            }
            portListeners.forEach(Runnable::run);
        }
    }

    /** Removes the adapter. The rdma_cm ids are released first, while they can still notify their peers. */
    void removeDevice() {
        rdmaCm().deviceRemoved(cma);
        removalListeners.forEach(Runnable::run);
        adapter.remove();
        discardMads(DropReason.NO_DEVICE);
    }

    private void discardMads(DropReason reason) {
        cabledPorts.forEach(port -> gsiQueue(port).discard(packet -> hca.drop(packet, port, reason)));
    }

    private AdapterPort addPort(Port port, Quirks device, boolean ecn, List<Gid> addresses) {
        Transmitter transmitter = new Transmitter(
                port,
                clock,
                hca.cpu().times(Cost.SEND_PACKET),
                ecn ? new Dcqcn(machine.dcqcn(), port, hca.recorder()) : null,
                hca);
        gsiQueues.add(new GsiReceiveQueue(
                clock,
                machine.madRecvQueueSize().orElse(GsiReceiveQueue.DEFAULT_SIZE),
                hca.cpu().times(Cost.RECEIVE_MAD),
                packet -> hca.handleMad(packet, port)));
        if (port.isEthernet()) {
            interfaces.add(
                    new EthernetInterface(hca, transmitter, addresses, clock, frame -> hca.transmit(frame, port)));
        }
        return new AdapterPort(
                transmitter,
                hca.recorder(),
                hca.host().paths(),
                device,
                addresses,
                port.isEthernet() ? netdev(port) : null);
    }

    /** Returns a RoCE port's addresses. Each has a link-local one, and the default port also has the host's. */
    private List<Gid> addresses(int port, int defaultPort, RoceSettings roce) {
        return List.of(Addresses.linkLocal(hca.id(), port), Addresses.ipv4(hca.id()), Addresses.ipv6(hca.id()))
                .subList(0, port != defaultPort ? 1 : roce.ipv6() ? 3 : 2);
    }
}
