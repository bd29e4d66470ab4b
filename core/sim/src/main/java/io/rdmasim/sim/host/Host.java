package io.rdmasim.sim.host;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.FabricShard;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.inet.TcpStack;
import io.rdmasim.sim.host.nic.PathPool;
import io.rdmasim.sim.host.verbs.VerbsContext;
import io.rdmasim.sim.host.verbs.WaitingQps;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.wire.ManagementSegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A machine: its adapters, its kernel while it has power, and the apps that are installed on it. */
public final class Host {
    private final Fabric fabric;
    private final SocketLayer sockets;
    private final PathPool paths;
    private final List<Hca> adapters = new ArrayList<>(1);
    private final List<InstalledApp> apps = new ArrayList<>();
    private @Nullable Kernel kernel;
    /** Made when it is first used after a boot, since most machines never use it. */
    private @Nullable TcpStack tcp;
    /** What the peers of the connections that a crash destroyed get after the next boot. */
    private List<ManagementSegment> owedResets = List.of();

    private int boots;

    /** How many faults are stopping the apps. Faults may overlap, so a stop or a pause ends with the last one. */
    private int appStops;

    private int appPauses;

    /**
     * Creates the machine that has the adapter {@code node}. {@code settings} maps an adapter's node id to its
     * settings.
     */
    public Host(int node, FabricShard part, IntFunction<Machine> settings, SocketLayer sockets, PathPool paths) {
        this.paths = paths;
        fabric = part.fabric();
        this.sockets = sockets;
        for (Topology.NodeSpec spec : fabric.topology().siblings(node)) {
            Hca first = adapters.isEmpty() ? null : adapters.get(0);
            adapters.add(new Hca(this, spec.id(), part, settings.apply(spec.id()), first));
        }
        boot();
    }

    public String name() {
        return fabric.topology().machineName(adapters.get(0).id());
    }

    public List<Hca> adapters() {
        return Collections.unmodifiableList(adapters);
    }

    /**
     * Installs an app that runs from time {@code start}, whenever no fault stops it. {@code index} is the app's
     * position in the scenario, and {@code adapter} is its default adapter.
     */
    public void install(Hca adapter, String name, int index, long start, Function<AppContext, App> program) {
        int namesakes =
                (int) apps.stream().filter(other -> other.name().equals(name)).count();
        apps.add(new InstalledApp(adapter, name, namesakes, index, start, program));
        adapter.hardwareClock().after(start - adapter.now(), this::startApps);
    }

    /** Returns the machine's end of the management network. It lasts until a crash, and the machine must have power. */
    public TcpStack tcp() {
        if (tcp == null) {
            tcp = new TcpStack(adapters.get(0), fabric.managementLatency(), boots - 1);
        }
        return tcp;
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

    /** Freezes the processes, as SIGSTOP does: the kernel and the adapters go on, and events wait. */
    public void pauseApps() {
        appPauses++;
        apps.forEach(app -> app.setPaused(true));
    }

    public void continueApps() {
        appPauses--;
        apps.forEach(app -> app.setPaused(appPauses > 0));
    }

    /** Replaces the program of the scenario's app number {@code index}, from its next start on. */
    public void replaceApp(int index, Function<AppContext, App> program) {
        apps.forEach(app -> app.replaceIf(index, program));
    }

    /** How many objects of each kind the kernel holds, leaving out those of which it has none. */
    public NavigableMap<String, Integer> resources() {
        return kernel == null ? new TreeMap<>() : kernel.resources();
    }

    /** Adds the state of the host's apps and drivers at {@code time} to the totals. */
    public void report(long time, Tally totals) {
        apps.forEach(app -> app.report(time, totals));
        if (kernel != null) {
            kernel.report(time, totals);
        }
    }

    /** Records what the apps, the queue pairs and the ports still wait for, in the run's last instant. */
    void runEnds() {
        Map<VerbsContext, WaitingQps.Owner> owners = new LinkedHashMap<>();
        apps.forEach(app -> app.runEnds(owners));
        if (kernel != null) {
            kernel.devices().forEach(device -> device.adapter().runEnds(owners));
        }
    }

    /** Returns the process of the scenario's app number {@code index}, or null if it is not running here. */
    public @Nullable AppProcess process(int index) {
        return apps.stream()
                .flatMap(app -> Stream.ofNullable(app.processIf(index)))
                .findFirst()
                .orElse(null);
    }

    void received(ManagementSegment segment) {
        if (kernel != null) {
            tcp().receive(segment);
        }
    }

    PathPool paths() {
        return paths;
    }

    SocketLayer sockets() {
        return sockets;
    }

    /**
     * Crashes the kernel and the apps without sending anything. All adapters lose power at the same instant, so only
     * the first call has an effect.
     */
    void adapterLostPower() {
        if (kernel != null) {
            kernel.powerLost();
            kernel = null;
            adapters.forEach(Hca::detach);
            if (tcp != null) {
                owedResets = tcp.powerLost();
            }
            apps.forEach(app -> app.stop(false));
            tcp = null;
        }
    }

    void adapterGotPower() {
        if (adapters.stream().allMatch(Hca::hasPower)) {
            boot();
            owedResets.forEach(reset -> tcp().send(reset));
            owedResets = List.of();
            startApps();
        }
    }

    private void boot() {
        Kernel booted = new Kernel(adapters, fabric, boots++);
        kernel = booted;
        adapters.forEach(adapter -> adapter.attach(booted.deviceOf(adapter)));
    }

    private void startApps() {
        Kernel running = kernel;
        if (running != null && appStops == 0) {
            apps.forEach(app -> app.startIfDue(running, appPauses > 0));
        }
    }
}
