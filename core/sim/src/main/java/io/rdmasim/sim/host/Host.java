package io.rdmasim.sim.host;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.PacketFilter;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A machine with one adapter: its ports, its power, and what is installed on it. */
public final class Host extends ManagedNode {

    private final Fabric fabric;
    private final Machine machine;
    private final SocketLayer sockets;
    private final Cpu cpu;
    private final PacketFilter filter = new PacketFilter();
    private final List<Consumer<? super Kernel>> services = new ArrayList<>();
    private final List<InstalledApp> apps = new ArrayList<>();
    private @Nullable Kernel kernel;
    private int boots;
    /** Faults may overlap, so each thing is back only when the last of them ends. */
    private int appStops;

    private int appPauses;
    private int deviceRemovals;

    public Host(
            int id, Fabric fabric, Machine machine, SocketLayer sockets, Shard shard, Observer observer, long seed) {
        super(id, fabric, shard, observer, seed);
        this.fabric = fabric;
        this.machine = machine;
        this.sockets = sockets;
        cpu = new Cpu(this, machine.costs());
        kernel = new Kernel(this, fabric, machine, boots++);
    }

    /** Starts a service in the kernel, now and after each boot. */
    public void install(Consumer<? super Kernel> service) {
        services.add(service);
        if (kernel != null) {
            service.accept(kernel);
        }
    }

    /** Runs an app from {@code start} on, whenever nothing stops it. {@code index} is its place in the scenario. */
    public void install(String name, int index, long start, Function<AppContext, App> program) {
        int namesakes =
                (int) apps.stream().filter(other -> other.name().equals(name)).count();
        InstalledApp app = new InstalledApp(this, name, namesakes, index, start, program);
        apps.add(app);
        hardwareClock().after(start - now(), this::startApps);
    }

    public PacketFilter filter() {
        return filter;
    }

    /** The processes exit, and the kernel cleans up after them. */
    public void stopApps() {
        appStops++;
        apps.forEach(app -> app.stop(true));
    }

    public void resumeApps() {
        appStops--;
        startApps();
    }

    /** As by SIGSTOP: the kernel and the adapter go on, and events wait. */
    public void pauseApps() {
        appPauses++;
        apps.forEach(app -> app.setPaused(true));
    }

    public void continueApps() {
        appPauses--;
        apps.forEach(app -> app.setPaused(appPauses > 0));
    }

    /** For the app's next start. */
    public void replaceApp(int index, Function<AppContext, App> program) {
        apps.forEach(app -> app.replaceIf(index, program));
    }

    /** Nothing is sent, and the adapter forgets its LIDs. */
    @Override
    protected void powerLost() {
        super.powerLost();
        requireNonNull(kernel).powerLost();
        kernel = null;
        apps.forEach(app -> app.stop(false));
        IntStream.rangeClosed(1, spec().portCount()).forEach(port -> port(port).reset());
    }

    @Override
    protected void powerRestored() {
        Kernel booted = new Kernel(this, fabric, machine, boots++);
        kernel = booted;
        if (deviceRemovals > 0) {
            booted.removeDevice();
        }
        services.forEach(service -> service.accept(booted));
        startApps();
    }

    /** As when its driver is unloaded. The link stays up, and the firmware still answers the subnet manager. */
    public void removeDevice() {
        if (deviceRemovals++ == 0 && kernel != null) {
            kernel.removeDevice();
        }
    }

    public void restoreDevice() {
        if (--deviceRemovals == 0 && kernel != null) {
            kernel.restoreDevice();
        }
    }

    public void changeAddress() {
        if (kernel != null) {
            kernel.rdmaCm().addressChanged();
        }
    }

    /** How many objects of each kind the kernel holds, leaving out those of which it has none. */
    public NavigableMap<String, Integer> resources() {
        NavigableMap<String, Integer> counts = new TreeMap<>();
        if (kernel != null) {
            kernel.adapter().countResources(counts);
            kernel.rdmaCm().countResources(counts);
        }
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    /** Adds the state that its apps' connections and its drivers are in. */
    public void report(long time, Tally totals) {
        apps.forEach(app -> app.report(time, totals));
        if (kernel != null) {
            kernel.report(time, totals);
        }
    }

    /** Its queue pairs and ids; nothing while it has no power. */
    public List<Table> inspect() {
        return kernel == null ? List.of(Table.of("machine", "power", Stream.of(Table.row("off")))) : kernel.inspect();
    }

    /** The running process of the app at this place in the scenario, if there is one. */
    public @Nullable AppProcess process(int index) {
        return apps.stream()
                .flatMap(app -> Stream.ofNullable(app.processIf(index)))
                .findFirst()
                .orElse(null);
    }

    SocketLayer sockets() {
        return sockets;
    }

    Cpu cpu() {
        return cpu;
    }

    /** The packet's turn at the port has come. */
    void emit(Packet packet, Port port) {
        recorder().count(Counter.PACKETS_SENT);
        recorder().witness(packet.fingerprint());
        Kernel running = requireNonNull(kernel);
        if (packet.isMulticast()
                && running.adapter().isAttachedTo(packet.route().destination())) {
            loopBack(copyOf(packet), port);
        }
        DropReason refusal = port.refusalToSend(packet);
        if (refusal != null) {
            drop(packet, port, refusal);
        } else if (!port.settings().carries(packet, packet.lane)) {
            drop(packet, port, DropReason.NO_LANE);
        } else if (!packet.isMulticast() && isFor(packet, port, running)) {
            loopBack(packet, port);
        } else if (port.isEthernet()) {
            running.netdev(port).output(packet);
        } else {
            transmit(packet, port);
        }
    }

    /** ib_mad's worker has come to a MAD of QP 1. */
    void handleMad(Packet packet, Port port) {
        acceptMad(packet, Mad.in(packet), port);
    }

    /** Puts a frame on the cable. */
    void transmit(Frame frame, Port port) {
        DropReason refusal = port.refusalToSend(frame);
        if (refusal != null) {
            drop(frame, port, refusal);
            return;
        }
        if (recorder().isCapturing()) {
            recorder().capture(frame.encode());
        }
        if (frame instanceof Packet packet && packet.payload.length() > port.mtu()) {
            frame.doom = DropReason.TOO_LONG;
            frame.doomedBy = Frame.NO_FAULT;
        }
        filter.apply(frame);
        port.link().transmit(frame);
    }

    @Override
    protected void received(Frame frame, Port port) {
        if (frame instanceof EthernetFrame other) {
            requireNonNull(kernel).netdev(port).input(other);
        } else {
            release((Packet) frame);
            super.received(frame, port);
        }
    }

    @Override
    protected void arrived(Packet packet, Port port) {
        if (kernel == null || !(packet.isMulticast() || isFor(packet, port, kernel))) {
            drop(packet, port, DropReason.WRONG_LID);
        } else if (packet.isSmp() || (packet.isMad() && Mad.in(packet).isForFirmware())) {
            acceptMad(packet, Mad.in(packet), port);
        } else if (deviceRemovals > 0) {
            drop(packet, port, DropReason.NO_DEVICE);
        } else if (!packet.isMad()) {
            settle(packet, port, kernel.adapter().deliver(packet, port));
        } else if (port.settings().indexAdmitting(packet.pkey) < 0) {
            port.count(PortCounter.PKEY_VIOLATIONS, 1);
            drop(packet, port, DropReason.BAD_PKEY);
        } else if (packet.qkey != Packet.GSI_QKEY) {
            drop(packet, port, DropReason.BAD_QKEY);
        } else if (!kernel.gsiQueue(port).offer(packet)) {
            drop(packet, port, DropReason.NO_RECEIVE);
        }
    }

    @Override
    public void originate(Packet packet, Port port) {
        if (kernel != null) {
            kernel.adapter().port(port.number()).transmitter().send(packet);
        }
    }

    @Override
    protected void relay(Packet packet, Mad smp, Port inPort) {
        drop(packet, inPort, DropReason.NO_ROUTE);
    }

    @Override
    protected @Nullable DropReason toSoftware(Packet packet, Mad mad, Port port) {
        return kernel == null ? DropReason.NO_AGENT : kernel.mads().deliver(mad, Path.replyTo(packet, port));
    }

    @Override
    protected void managerAsks(Prompt prompt, Port port) {
        if (kernel != null) {
            kernel.managerAsks(prompt, port);
        }
    }

    @Override
    protected void creditReturned(Port port) {
        if (kernel != null) {
            kernel.adapter().port(port.number()).transmitter().creditReturned();
        }
    }

    @Override
    protected void portChanged(Port port) {
        if (kernel != null) {
            kernel.portChanged(port);
        }
    }

    private static boolean isFor(Packet packet, Port port, Kernel running) {
        return port.isEthernet() ? running.netdev(port).has(packet.route().destination()) : port.hasLid(packet.dlid);
    }

    private void loopBack(Packet packet, Port port) {
        loopBack(packet, port, () -> arrived(packet, port));
    }

    private void startApps() {
        Kernel running = kernel;
        if (running != null && appStops == 0) {
            apps.forEach(app -> app.startIfDue(running, appPauses > 0));
        }
    }
}
