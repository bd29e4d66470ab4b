package io.rdmasim.sim.host;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppReport;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Device;
import io.rdmasim.api.EventChannel;
import io.rdmasim.api.Gid;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.rdmacm.IdChannel;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.host.rdmacm.UserChannel;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.PinnedMemory;
import io.rdmasim.sim.host.verbs.VerbsContext;
import io.rdmasim.sim.host.verbs.WaitingQps;
import io.rdmasim.sim.observe.Recorder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of an app, from its start to its exit. Upper-layer protocols use the methods beyond {@code AppContext}. */
public final class AppProcess implements AppContext {
    /** What an app runs beside its callbacks, such as real processes. It shares the app's fate. */
    public interface Dependent {
        void setPaused(boolean paused);

        /** The app has been killed. Nothing may be released or sent unless the kernel survives. */
        void kill(boolean kernelSurvives);
    }

    private final Hca hca;
    private final Kernel kernel;

    /** The adapter that the process uses by default. */
    private final IbDevice home;

    private final RandomGenerator random;
    private final AppLedger ledger;
    private final Clock clock;
    private final String name;
    private final AppThread thread;
    private final Map<Adapter, AppThread> adapterThreads = new LinkedHashMap<>(0);

    private final IdChannel channel;
    private final Map<Sockets.Protocol, Sockets> sockets = new EnumMap<>(Sockets.Protocol.class);
    private final List<Driver> drivers = new ArrayList<>(0);
    private final Set<UserChannel> userChannels = new LinkedHashSet<>();
    private final List<Runnable> exitHooks = new ArrayList<>(0);
    private final List<Dependent> dependents = new ArrayList<>(0);

    /** The process's verbs context for each adapter that it has opened. */
    private final Map<Adapter, VerbsContext> contexts = new LinkedHashMap<>(2);

    private final List<VerbsContext> openedByPrograms = new ArrayList<>(0);

    private @Nullable App app;

    /** Null if the process may pin any amount of memory. */
    private @Nullable PinnedMemory pinned;

    AppProcess(Hca hca, Kernel kernel, String name, RandomGenerator random, AppLedger ledger) {
        this.hca = hca;
        home = kernel.deviceOf(hca);
        this.kernel = kernel;
        this.name = name;
        this.random = random;
        this.ledger = ledger;
        pinned = home.machine()
                .memlock()
                .value()
                .map(limit -> new PinnedMemory(() -> limit))
                .orElse(null);
        clock = new Clock(hca, name);
        thread = new AppThread(clock, hca.cpu(), hca, name);
        channel = kernel.rdmaCm().openChannel(thread, home.cma(), this::open);
    }

    void run(Function<AppContext, App> program) {
        thread.post(() -> {
            app = program.apply(this);
            app.start();
        });
    }

    void setPaused(boolean paused) {
        thread.setPaused(paused);
        adapterThreads.values().forEach(each -> each.setPaused(paused));
        dependents.forEach(dependent -> dependent.setPaused(paused));
    }

    void kill(boolean kernelSurvives) {
        clock.stop();
        List.copyOf(dependents).forEach(dependent -> dependent.kill(kernelSurvives));
        if (kernelSurvives) {
            exitHooks.forEach(Runnable::run);
            releaseNext();
        }
    }

    /** Returns the process's rdma_cm ids, including those that drivers hold for it. */
    List<RdmaId> ids() {
        return Stream.concat(
                        Stream.concat(Stream.of(channel), userChannels.stream()),
                        drivers.stream().map(Driver::ids))
                .flatMap(each -> each.ids().stream())
                .toList();
    }

    /** Returns how long each of the process's own stalled QPs has made no progress. */
    LongStream stalls(long time) {
        return Stream.concat(contexts.values().stream(), openedByPrograms.stream())
                .flatMapToLong(context -> context.stalls(time));
    }

    /**
     * Records the attempts that are still waiting, and adds the process's verbs contexts to {@code owners}. A real program
     * declares no work, but it ends when it is done, so one that still runs may be waiting.
     */
    void runEnds(int appIndex, boolean unfinished, Map<VerbsContext, WaitingQps.Owner> owners) {
        ids().forEach(id -> id.recordIfWaiting(appIndex));
        drivers.forEach(Driver::runEnds);
        stalls(now()).forEach(stalled -> ledger.meter().waited(now() - stalled));
        Stream.concat(contexts.values().stream(), drivers.stream().flatMap(Driver::contexts))
                .forEach(context -> owners.put(context, new WaitingQps.Owner(appIndex, unfinished)));
        openedByPrograms.forEach(context -> owners.put(context, new WaitingQps.Owner(appIndex, true)));
    }

    /** Counts the QPs of a context that one of the app's real processes has opened as the app's own. */
    public void adopt(VerbsContext context) {
        openedByPrograms.removeIf(VerbsContext::isClosed);
        openedByPrograms.add(context);
        context.measureSendsWith(ledger.meter(), true);
    }

    /** Returns the app, or null if it has not started yet. */
    public @Nullable App app() {
        return app;
    }

    /** Returns the kernel's state for the process's default adapter. */
    public IbDevice ibDevice() {
        return home;
    }

    /** Returns the kernel's state for all the machine's adapters, in order. */
    public List<IbDevice> ibDevices() {
        return kernel.devices();
    }

    /** Frees the process of {@code memlock}, as CAP_IPC_LOCK does. Call this before it opens a device. */
    public void mayLockAnyMemory() {
        pinned = null;
    }

    public void attach(Dependent dependent) {
        dependents.add(dependent);
    }

    public void detach(Dependent dependent) {
        dependents.remove(dependent);
    }

    public AppThread thread() {
        return thread;
    }

    /** Opens an rdma_cm channel for a real program of this app. Its ids count as the app's until it is forgotten. */
    public UserChannel openChannel(Caller caller, Runnable onEvent) {
        UserChannel opened = kernel.rdmaCm().openUserChannel(caller, home.cma(), onEvent);
        userChannels.add(opened);
        return opened;
    }

    public void forget(UserChannel closed) {
        userChannels.remove(closed);
    }

    public ProgramConnections programConnections() {
        return ledger.programConnections();
    }

    /** Loads a driver that works for this process. The driver stays loaded when the process exits. */
    public Driver load(String name) {
        return load(name, home);
    }

    /** The same, on any of the machine's adapters. */
    public Driver load(String name, IbDevice adapter) {
        Driver driver = adapter.load(name);
        drivers.add(driver);
        return driver;
    }

    public void tcpConnecting(boolean ipoib, Gid peer, int port) {
        hca.recorder()
                .emit(new AppEvent.TcpDial(
                        hca.now(), hca.id(), ledger.appIndex(), ipoib, port, Addresses.inEvents(peer, hca.topology())));
    }

    public void tcpListening(int port) {
        hca.recorder().emit(new AppEvent.TcpListen(hca.now(), hca.id(), port));
    }

    /** Records that a tool's TCP connection to an address has failed. The tool began to make it at {@code since}. */
    public void tcpFailed(boolean ipoib, Gid peer, int port, boolean connected, long since) {
        Recorder recorder = hca.recorder();
        Side side = new Side(Addresses.inEvents(peer, hca.topology()), 0, 0, 0, 0, since, since);
        recorder.emit(new AppEvent.TcpFailed(recorder.now(), recorder.node(), ipoib, port, connected, side));
    }

    /** The hook runs when the process exits, but not when its machine crashes. */
    public void onExit(Runnable hook) {
        exitHooks.add(hook);
    }

    @Override
    public Sockets sockets(Sockets.Protocol protocol) {
        return sockets.computeIfAbsent(protocol, unused -> hca.host().sockets().open(this, protocol));
    }

    @Override
    public String hostName() {
        return hca.host().name();
    }

    @Override
    public long now() {
        return clock.now();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public AppTimer newTimer(Runnable onExpiry) {
        return thread.newTimer(onExpiry);
    }

    @Override
    public void busy(long duration, Runnable next) {
        thread.busy(duration, next);
    }

    @Override
    public Device device() {
        return open(home.adapter());
    }

    @Override
    public List<Device> devices() {
        return kernel.devices().stream()
                .map(IbDevice::adapter)
                .filter(adapter -> !adapter.isRemoved())
                .map(this::open)
                .toList();
    }

    @Override
    public String address() {
        return home.address();
    }

    @Override
    public EventChannel events() {
        return channel;
    }

    @Override
    public void print(String line) {
        thread.spin("a line was printed");
        ledger.print(line);
    }

    @Override
    public AppReport report() {
        return ledger;
    }

    /**
     * Opens one of the machine's adapters with a thread of its own, which pays for the calls to it and takes its events, as
     * NCCL's proxy threads do. Throws ENODEV while the adapter is removed.
     */
    public Device openWithThread(Adapter adapter) {
        threadOf(adapter);
        return open(adapter);
    }

    /** Returns the thread that {@link #openWithThread} gives an adapter. */
    public AppThread threadOf(Adapter adapter) {
        return adapterThreads.computeIfAbsent(adapter, unused -> new AppThread(clock, hca.cpu(), hca, name));
    }

    private Device open(Adapter adapter) {
        VerbsContext context = contexts.get(adapter);
        if (context == null || context.isClosed()) {
            context = adapter.open(adapterThreads.getOrDefault(adapter, thread));
            if (pinned != null) {
                context.chargeRegionsTo(pinned);
            }
            context.measureSendsWith(ledger.meter(), false);
            contexts.put(adapter, context);
        }
        return context;
    }

    /** Releases an exited process's ids one by one, and then its QPs, which answer their peers until then. */
    private void releaseNext() {
        while (channel.destroyOldest()) {
            long pause = hca.cpu().time(Cost.RELEASE_ID);
            if (pause > 0) {
                home.adapter().clock().after(pause, this::releaseNext);
                return;
            }
        }
        contexts.values().forEach(VerbsContext::close);
    }
}
