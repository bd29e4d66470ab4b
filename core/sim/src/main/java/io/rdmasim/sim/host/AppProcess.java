package io.rdmasim.sim.host;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppReport;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Device;
import io.rdmasim.api.EventChannel;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.rdmacm.IdChannel;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.host.verbs.VerbsContext;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of an app, from its start to its death. The upper layers see more of it than the app does. */
public final class AppProcess implements AppContext {
    private final Host host;
    private final Kernel kernel;
    private final RandomGenerator random;
    private final AppLedger ledger;
    private final Clock clock;
    private final AppThread thread;
    private final IdChannel channel;
    private final Map<Sockets.Protocol, Sockets> sockets = new EnumMap<>(Sockets.Protocol.class);
    private final List<Driver> drivers = new ArrayList<>(0);
    private final List<Runnable> exitHooks = new ArrayList<>(0);
    private @Nullable VerbsContext verbs;
    private @Nullable App app;

    AppProcess(Host host, Kernel kernel, String name, RandomGenerator random, AppLedger ledger) {
        this.host = host;
        this.kernel = kernel;
        this.random = random;
        this.ledger = ledger;
        clock = new Clock(host, name);
        thread = new AppThread(clock, host.cpu(), host, name);
        channel = kernel.rdmaCm().openChannel(thread);
    }

    void run(Function<AppContext, App> program) {
        thread.post(() -> {
            app = program.apply(this);
            app.start();
        });
    }

    void setPaused(boolean paused) {
        thread.setPaused(paused);
    }

    void kill(boolean kernelSurvives) {
        clock.stop();
        if (kernelSurvives) {
            exitHooks.forEach(Runnable::run);
            releaseNext();
        }
    }

    /** With those that drivers hold for it. */
    List<RdmaId> ids() {
        return Stream.concat(Stream.of(channel), drivers.stream().map(Driver::ids))
                .flatMap(each -> each.ids().stream())
                .toList();
    }

    /** How long each of its own stalled queue pairs has made no progress. */
    LongStream stalls(long time) {
        return verbs == null ? LongStream.empty() : verbs.stalls(time);
    }

    /** Null until it has started. */
    public @Nullable App app() {
        return app;
    }

    public Kernel kernel() {
        return kernel;
    }

    public AppThread thread() {
        return thread;
    }

    /** A driver that works for this process. It is left loaded when the process exits. */
    public Driver load(String name) {
        Driver driver = kernel.load(name);
        drivers.add(driver);
        return driver;
    }

    /** Not after a crash. */
    public void onExit(Runnable hook) {
        exitHooks.add(hook);
    }

    @Override
    public Sockets sockets(Sockets.Protocol protocol) {
        return sockets.computeIfAbsent(protocol, unused -> host.sockets().open(this, protocol));
    }

    @Override
    public String hostName() {
        return host.spec().name();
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
        if (verbs == null || verbs.isClosed()) {
            verbs = kernel.adapter().open(thread);
        }
        return verbs;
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

    /** The queue pairs go last, so until then they still answer. */
    private void releaseNext() {
        while (channel.destroyOldest()) {
            long pause = host.cpu().time(Cost.RELEASE_ID);
            if (pause > 0) {
                kernel.adapter().clock().after(pause, this::releaseNext);
                return;
            }
        }
        if (verbs != null) {
            verbs.close();
        }
    }
}
