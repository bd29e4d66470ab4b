package io.rdmasim.sim.host;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.host.verbs.VerbsContext;
import io.rdmasim.sim.host.verbs.WaitingQps;
import io.rdmasim.sim.observe.Tally;
import java.util.Map;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One app on one host, through all its restarts. */
final class InstalledApp {

    private final Hca adapter;
    private final String name;
    private final int index;
    private final long start;

    private final RandomGenerator random;
    private final AppLedger ledger;
    private Function<AppContext, App> program;
    private @Nullable AppProcess process;

    /**
     * Creates the entry. {@code namesakes} counts the host's earlier apps of this name, so that each gets its own
     * random stream.
     */
    InstalledApp(Hca adapter, String name, int namesakes, int index, long start, Function<AppContext, App> program) {
        this.adapter = adapter;
        this.name = name;
        this.index = index;
        this.start = start;
        this.program = program;
        random = adapter.random("app-" + name + (namesakes == 0 ? "" : "#" + namesakes));
        ledger = new AppLedger(adapter, name, index);
    }

    String name() {
        return name;
    }

    void startIfDue(Kernel kernel, boolean paused) {
        if (process == null && adapter.now() >= start) {
            adapter.recorder()
                    .emit(new AppEvent.Start(adapter.now(), adapter.recorder().node(), index));
            ledger.processStarted();
            process = new AppProcess(adapter, kernel, name, random, ledger);
            process.setPaused(paused);
            process.run(program);
        }
    }

    void setPaused(boolean paused) {
        if (process != null) {
            process.setPaused(paused);
        }
    }

    void replaceIf(int wanted, Function<AppContext, App> changed) {
        program = wanted == index ? changed : program;
    }

    @Nullable
    AppProcess processIf(int wanted) {
        return wanted == index ? process : null;
    }

    void stop(boolean kernelSurvives) {
        if (process != null) {
            adapter.recorder()
                    .emit(new AppEvent.Exit(adapter.now(), adapter.recorder().node(), index));
            process.kill(kernelSurvives);
            process = null;
            ledger.processExited();
        }
    }

    /** Records what the app still waits for, and adds its verbs contexts to {@code owners}. */
    void runEnds(Map<VerbsContext, WaitingQps.Owner> owners) {
        boolean unfinished = ledger.recordUnfinished(process != null);
        if (process != null) {
            process.runEnds(index, unfinished, owners);
        }
    }

    void report(long time, Tally totals) {
        ledger.report(time, totals, process);
    }
}
