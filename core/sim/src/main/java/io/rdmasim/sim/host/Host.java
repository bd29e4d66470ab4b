package io.rdmasim.sim.host;

import static io.rdmasim.api.Time.NANOSECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.mad.MadAddress;
import io.rdmasim.sim.host.nic.PacketFilter;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A machine with one adapter: its ports, its power, and what is installed on it. */
public final class Host extends Node {
    /** From a port to itself, inside the adapter. */
    private static final long LOOPBACK_TIME = 500 * NANOSECOND;

    private final Topology topology;
    private final Cpu cpu;
    private final PacketFilter filter = new PacketFilter();
    private final List<Consumer<Kernel>> services = new ArrayList<>();
    private final List<InstalledApp> apps = new ArrayList<>();
    private @Nullable Kernel kernel;
    private int boots;
    /** Faults may overlap, so each thing is back only when the last of them ends. */
    private int powerCuts;

    private int appStops;

    public Host(int id, Fabric fabric, Costs costs, Shard shard, Observer observer, long seed) {
        super(id, fabric, shard, observer, seed);
        topology = fabric.topology();
        cpu = new Cpu(this, costs);
        kernel = new Kernel(this, topology, boots++);
    }

    /** Starts a service in the kernel, now and after each boot. */
    public void install(Consumer<Kernel> service) {
        services.add(service);
        service.accept(requireNonNull(kernel));
    }

    /** Runs an app from {@code start} on, whenever nothing stops it. {@code index} is its place in the scenario. */
    public void install(String name, int index, long start, Function<AppContext, App> program) {
        InstalledApp app = new InstalledApp(this, name, index, start, program);
        apps.add(app);
        hardwareClock().after(start, this::startApps);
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

    /** Nothing is sent, and the adapter forgets its LIDs. The links are cut at both ends by whoever calls this. */
    public void crash() {
        powerCuts++;
        if (kernel != null) {
            kernel.clock().stop();
            kernel = null;
            apps.forEach(app -> app.stop(false));
            IntStream.rangeClosed(1, spec().portCount())
                    .forEach(port -> port(port).setLids(Lid.NONE, Lid.NONE));
        }
    }

    public void powerOn() {
        if (--powerCuts == 0) {
            Kernel booted = new Kernel(this, topology, boots++);
            kernel = booted;
            services.forEach(service -> service.accept(booted));
            startApps();
        }
    }

    /** Reports the state in which the run ended. */
    public void finish(long end) {
        apps.forEach(app -> app.finish(end));
    }

    Cpu cpu() {
        return cpu;
    }

    /** The packet's turn at the port has come. */
    void emit(Packet packet, Port port) {
        recorder().count(Counter.PACKETS_SENT);
        recorder().witness(packet.fingerprint());
        DropReason refusal = port.refusalToSend(packet);
        if (refusal != null) {
            drop(packet, port, refusal);
        } else if (packet.dlid == port.lid()) {
            hardwareClock().after(LOOPBACK_TIME, () -> arrived(packet, port));
        } else {
            if (recorder().isCapturing()) {
                recorder().capture(PacketEncoder.encode(packet));
            }
            if (filter.takes(packet)) {
                packet.doom = DropReason.FILTER;
            }
            port.link().transmit(packet);
        }
    }

    @Override
    protected void arrived(Packet packet, Port port) {
        if (packet.dlid != port.lid() || kernel == null) {
            drop(packet, port, DropReason.WRONG_LID);
        } else if (packet.isSmp()) {
            acceptSmp(packet, Mad.in(packet), port);
        } else if (!packet.isMad()) {
            settle(packet, port, kernel.adapter().deliver(packet));
        } else if (packet.qkey == Packet.GSI_QKEY) {
            toManager(packet, Mad.in(packet), port);
        } else {
            drop(packet, port, DropReason.BAD_QKEY);
        }
    }

    @Override
    protected void originate(Packet packet, Port port) {
        if (kernel != null) {
            kernel.adapter().transmitter(port.number()).send(packet);
        }
    }

    @Override
    protected void relay(Packet packet, Mad smp, Port inPort) {
        drop(packet, inPort, DropReason.NO_ROUTE);
    }

    @Override
    protected void toManager(Packet packet, Mad mad, Port port) {
        settle(
                packet,
                port,
                kernel == null
                        ? DropReason.NO_AGENT
                        : kernel.mads().deliver(mad, new MadAddress(port.number(), packet.slid)));
    }

    @Override
    protected void portChanged(Port port) {
        if (kernel != null) {
            kernel.portChanged(port);
        }
    }

    private void settle(Packet packet, Port port, @Nullable DropReason refusal) {
        if (refusal == null) {
            recorder().count(Counter.PACKETS_DELIVERED);
        } else {
            drop(packet, port, refusal);
        }
    }

    private void startApps() {
        Kernel running = kernel;
        if (running != null && appStops == 0) {
            apps.forEach(app -> app.startIfDue(running));
        }
    }
}
