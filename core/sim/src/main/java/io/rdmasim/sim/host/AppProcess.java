package io.rdmasim.sim.host;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppReport;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.rdmacm.EventChannel;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.host.verbs.VerbsContext;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** One run of an app, from its start to its death. */
final class AppProcess implements AppContext {
    private final Host host;
    private final RandomGenerator random;
    private final AppReport report;
    private final Clock clock;
    private final AppThread thread;
    private final VerbsContext verbs;
    private final EventChannel channel;

    AppProcess(Host host, Kernel kernel, RandomGenerator random, AppReport report) {
        this.host = host;
        this.random = random;
        this.report = report;
        clock = new Clock(host);
        thread = new AppThread(clock, host.cpu());
        verbs = new VerbsContext(kernel.adapter(), thread);
        channel = new EventChannel(kernel.rdmaCm(), thread);
    }

    void run(Function<AppContext, App> program) {
        thread.post(() -> program.apply(this).start());
    }

    void kill(boolean kernelSurvives) {
        clock.stop();
        if (kernelSurvives) {
            channel.close();
            verbs.close();
        }
    }

    List<RdmaId> ids() {
        return channel.ids();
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
        return verbs;
    }

    @Override
    public CmId createId(CmEventHandler handler) {
        return channel.createId(handler);
    }

    @Override
    public AppReport report() {
        return report;
    }
}
