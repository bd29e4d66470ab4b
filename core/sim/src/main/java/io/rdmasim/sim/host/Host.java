package io.rdmasim.sim.host;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Tally;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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
    private final List<Hca> adapters = new ArrayList<>(1);
    private final List<InstalledApp> apps = new ArrayList<>();
    private @Nullable Kernel kernel;
    private int boots;

    /** Faults may overlap, so each thing is back only when the last of them ends. */
    private int appStops;

    private int appPauses;

    /** Makes the machine that has the adapter {@code node}. {@code settings} are by adapter. */
    public Host(
            int node,
            Fabric fabric,
            IntFunction<Machine> settings,
            SocketLayer sockets,
            Shard shard,
            Observer observer,
            long seed) {
        this.fabric = fabric;
        this.sockets = sockets;
        for (Topology.NodeSpec spec : fabric.topology().siblings(node)) {
            Hca first = adapters.isEmpty() ? null : adapters.get(0);
            adapters.add(new Hca(this, spec.id(), fabric, settings.apply(spec.id()), shard, observer, seed, first));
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
     * Runs an app from {@code start} on, whenever nothing stops it. {@code index} is its place in the scenario, and {@code
     * adapter} the one that it uses by default.
     */
    public void install(Hca adapter, String name, int index, long start, Function<AppContext, App> program) {
        int namesakes =
                (int) apps.stream().filter(other -> other.name().equals(name)).count();
        apps.add(new InstalledApp(adapter, name, namesakes, index, start, program));
        adapter.hardwareClock().after(start - adapter.now(), this::startApps);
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

    /** Gives the app at this place in the scenario another program for its next start. */
    public void replaceApp(int index, Function<AppContext, App> program) {
        apps.forEach(app -> app.replaceIf(index, program));
    }

    /** How many objects of each kind the kernel holds, leaving out those of which it has none. */
    public NavigableMap<String, Integer> resources() {
        return kernel == null ? new TreeMap<>() : kernel.resources();
    }

    /** Adds the state that its apps' connections and its drivers are in. */
    public void report(long time, Tally totals) {
        apps.forEach(app -> app.report(time, totals));
        if (kernel != null) {
            kernel.report(time, totals);
        }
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

    /** A loss of power strikes all adapters at one instant. The first of them takes the kernel down, and nothing is sent. */
    void adapterLostPower() {
        if (kernel != null) {
            kernel.powerLost();
            kernel = null;
            adapters.forEach(Hca::detach);
            apps.forEach(app -> app.stop(false));
        }
    }

    void adapterGotPower() {
        if (adapters.stream().allMatch(Hca::hasPower)) {
            boot();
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
