package io.rdmasim.sim.host;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.FabricShard;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.PacketFilter;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Ethernet;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One adapter of a machine, as a node of the fabric. It passes packets between its ports and the kernel. */
public final class Hca extends ManagedNode implements Transmitter.Wire {
    private final Host host;
    private final Machine settings;
    private final Cpu cpu;
    private final List<Consumer<? super IbDevice>> services = new ArrayList<>();

    /** The kernel's state for this adapter, or null while the machine has no power. */
    private @Nullable IbDevice device;

    /** The device's verbs state, which is kept here too because every packet needs it. */
    private @Nullable Adapter adapter;

    /** Made by the first fault that needs it. */
    private @Nullable PacketFilter filter;

    /** How many removal faults are active. They may overlap, and the adapter returns when the last one ends. */
    private int removals;

    /** Creates an adapter. {@code first} is the machine's first adapter, or null if this is the first. */
    Hca(Host host, int id, FabricShard part, Machine settings, @Nullable Hca first) {
        super(id, part, first);
        this.host = host;
        this.settings = settings;
        cpu = new Cpu(this, settings.costs());
    }

    public Host host() {
        return host;
    }

    /** Starts a kernel service on this adapter, now and after each boot. */
    public void install(Consumer<? super IbDevice> service) {
        services.add(service);
        if (device != null) {
            service.accept(device);
        }
    }

    public PacketFilter filter() {
        if (filter == null) {
            filter = new PacketFilter();
        }
        return filter;
    }

    /** Records for the whole machine, so it is called only on its first adapter. */
    @Override
    public void runEnds() {
        host.runEnds();
    }

    @Override
    protected void powerLost() {
        super.powerLost();
        host.adapterLostPower();
        IntStream.rangeClosed(1, spec().portCount()).forEach(port -> port(port).reset());
    }

    @Override
    protected void powerRestored() {
        host.adapterGotPower();
    }

    /**
     * Removes the device as if its driver were unloaded. The link stays up, and the firmware still answers the subnet
     * manager.
     */
    public void removeDevice() {
        if (removals++ == 0 && device != null) {
            device.removeDevice();
        }
    }

    public void restoreDevice() {
        if (--removals == 0 && device != null) {
            device.restoreDevice();
        }
    }

    /** Returns the kernel's state for this adapter. It is empty while the machine has no power. */
    public Optional<IbDevice> running() {
        return Optional.ofNullable(device);
    }

    public void changeAddress() {
        if (device != null) {
            device.addressChanged();
        }
    }

    /** Returns tables of the adapter's QPs, ids and work queues, or one that says that the power is off. */
    public List<Table> inspect() {
        return device == null ? List.of(Table.of("machine", "power", Stream.of(Table.row("off")))) : device.inspect();
    }

    Machine settings() {
        return settings;
    }

    Cpu cpu() {
        return cpu;
    }

    /** Attaches the kernel's new state for this adapter after a boot, and starts the installed services. */
    void attach(IbDevice booted) {
        device = booted;
        adapter = booted.adapter();
        if (removals > 0) {
            booted.removeDevice();
        }
        services.forEach(service -> service.accept(booted));
    }

    void detach() {
        device = null;
        adapter = null;
    }

    /** Sends a packet that the transmitter has scheduled. A packet for the port's own address is looped back. */
    @Override
    public void emit(Packet packet, Port port) {
        recorder().count(Counter.PACKETS_SENT);
        recorder().witness(packet.fingerprint());
        IbDevice running = requireNonNull(device);
        if (packet.isMulticast()
                && running.adapter().isAttachedTo(packet.route().destination())) {
            loopBack(copyOf(packet), port);
        }
        DropReason refusal = port.refusalToSend(packet);
        if (refusal != null) {
            drop(packet, port, refusal);
        } else if (!port.carries(packet)) {
            drop(packet, port, DropReason.NO_LANE);
        } else if (!packet.isMulticast() && isFor(packet, port, running)) {
            loopBack(packet, port);
        } else if (port.isEthernet()) {
            running.netdev(port).output(packet);
        } else {
            transmit(packet, port);
        }
    }

    /** Handles a MAD that ib_mad's worker has taken from the receive queue of QP 1. */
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
            frame.dropReason = DropReason.TOO_LONG;
            frame.dropFault = Frame.NO_FAULT;
        }
        if (filter != null) {
            filter.apply(frame);
        }
        port.transmit(frame);
    }

    @Override
    protected void received(Frame frame, Port port) {
        if (recorder().isCapturing() && Ethernet.signalsCongestion(frame)) {
            recorder().capture(frame.encode());
        }
        if (frame instanceof EthernetFrame other) {
            requireNonNull(device).netdev(port).input(other);
        } else {
            release((Packet) frame);
            super.received(frame, port);
        }
    }

    @Override
    protected void received(ManagementSegment segment) {
        host.received(segment);
    }

    @Override
    protected void arrived(Packet packet, Port port) {
        if (device == null || !(packet.isMulticast() || isFor(packet, port, device))) {
            drop(packet, port, DropReason.WRONG_LID);
        } else if (packet.isSmp() || (packet.isMad() && Mad.in(packet).isForFirmware())) {
            acceptMad(packet, Mad.in(packet), port);
        } else if (removals > 0) {
            drop(packet, port, DropReason.NO_DEVICE);
        } else if (!packet.isMad()) {
            settle(packet, port, requireNonNull(adapter).deliver(packet, port));
        } else if (port.settings().indexAdmitting(packet.pkey) < 0) {
            port.count(PortCounter.PKEY_VIOLATIONS, 1);
            drop(packet, port, DropReason.BAD_PKEY);
        } else if (packet.qkey != Packet.GSI_QKEY) {
            drop(packet, port, DropReason.BAD_QKEY);
        } else if (!device.gsiQueue(port).offer(packet)) {
            drop(packet, port, DropReason.NO_RECEIVE);
        }
    }

    @Override
    public void originate(Packet packet, Port port) {
        if (adapter != null) {
            adapter.port(port.number()).transmitter().send(packet);
        }
    }

    @Override
    protected void relay(Packet packet, Mad smp, Port inPort) {
        drop(packet, inPort, DropReason.NO_ROUTE);
    }

    @Override
    protected @Nullable DropReason toSoftware(Packet packet, Mad mad, Port port) {
        return device == null ? DropReason.NO_AGENT : device.mads().deliver(mad, Path.replyTo(packet, port));
    }

    @Override
    protected void managerAsks(Prompt prompt, Port port) {
        if (device != null) {
            device.managerAsks(prompt, port);
        }
    }

    @Override
    protected void creditReturned(int port) {
        if (adapter != null) {
            adapter.port(port).transmitter().creditReturned();
        }
    }

    @Override
    protected void portChanged(Port port) {
        if (device != null) {
            device.portChanged(port);
        }
    }

    private static boolean isFor(Packet packet, Port port, IbDevice running) {
        return port.isEthernet() ? running.netdev(port).has(packet.route().destination()) : port.hasLid(packet.dlid);
    }

    private void loopBack(Packet packet, Port port) {
        loopBack(packet, port, () -> arrived(packet, port));
    }
}
