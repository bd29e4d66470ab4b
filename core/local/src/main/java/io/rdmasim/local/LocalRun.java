package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.Watchdog;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Runs a scenario in this process. It advances in steps, between which it passes the observations on. */
public final class LocalRun {
    /** A thread pays for its share of the rounds only if about this many machines keep it busy. */
    private static final int MACHINES_PER_THREAD = 64;

    /** With more threads than this, too few events of a round are left for each. */
    private static final int MOST_DEFAULT_THREADS = 16;

    /** Steps are kept to about this many events, so that observations stream out and progress shows. */
    private static final long STEP_EVENTS = 200_000;

    private static final int OBSERVATION_BATCH = 4096;

    /** Samples are passed on after this many steps, so that they do not pile up in the shards. */
    private static final int SAMPLE_STEPS = 1024;
    /**
     * A batch of observations is passed on after this long even if it is small, so that a quiet run which is killed has
     * still written its events.
     */
    private static final long OBSERVATION_DELAY = 10 * MILLISECOND;

    private final Scenario scenario;
    private final RunListener listener;
    private final Lockstep shards;
    private final Watchdog watchdog = new Watchdog();
    private final List<ShardRunner> runners;
    private long reportedAt;

    private LocalRun(Scenario scenario, Detail detail, int threads, RunListener listener) {
        this.scenario = scenario;
        this.listener = listener;
        ShardMap map = ThreadLayout.of(scenario, threads);
        ShardBuilder builder = new ShardBuilder(scenario, detail);
        runners = IntStream.range(0, map.count())
                .mapToObj(index -> new ShardRunner(builder, node -> map.shardOf(node) == index, watchdog))
                .toList();
        shards = new Lockstep(map, runners, map.horizons(scenario).lookahead(), threads);
    }

    /** Returns how many threads suit a scenario on a machine with this many cores. */
    public static int threadsFor(Scenario scenario, int cores) {
        BitSet busy = new BitSet();
        for (Deployment app : scenario.apps()) {
            for (int host : app.programs().keySet()) {
                busy.set(scenario.topology().leaderOf(host));
            }
        }
        return Math.max(1, Math.min(busy.cardinality() / MACHINES_PER_THREAD, Math.min(cores, MOST_DEFAULT_THREADS)));
    }

    /**
     * Runs a scenario. It throws {@link AppFailedException} if an app throws or never returns. The listener has by then
     * received all earlier observations.
     */
    public static Outcome run(Scenario scenario, Detail detail, int threads, RunListener listener) {
        LocalRun run = new LocalRun(scenario, detail, threads, listener);
        try (run.shards) {
            long rounds = run.watchdog.supervise(run::runSteps);
            Tally total = new Tally();
            run.runners.forEach(runner -> total.merge(runner.tally(scenario.duration())));
            return new Outcome(total, new Execution("threads", rounds));
        } finally {
            run.runners.forEach(ShardRunner::close);
        }
    }

    /** Returns the number of rounds. */
    private long runSteps() {
        long steps = 0;
        long window = MICROSECOND;
        for (long next = shards.nextTime(); next < scenario.duration(); next = shards.nextTime()) {
            long until = Math.min(scenario.duration(), next + window);
            long before = shards.executed();
            shards.runUntil(until);
            if (hasFailedApp()) {
                report(until, 0);
                ShardRunner.checkApps(runners);
            }
            window = shards.executed() - before > STEP_EVENTS
                    ? Math.max(1, window / 4)
                    : Math.min(10 * MILLISECOND, window * 2);
            report(until, OBSERVATION_BATCH);
            if (++steps % SAMPLE_STEPS == 0) {
                reportSamples();
            }
        }
        reportSamples();
        report(scenario.duration(), 0);
        return shards.rounds();
    }

    private void reportSamples() {
        runners.forEach(runner -> listener.sampled(runner.drainSamples()));
    }

    private boolean hasFailedApp() {
        for (ShardRunner runner : runners) {
            if (runner.hasFailedApp()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Passes the observations to the listener. All shards are at the same time here, so their observations merge into
     * one timeline.
     */
    private void report(long time, int batch) {
        int pending = 0;
        for (ShardRunner runner : runners) {
            pending += runner.pendingObservations();
        }
        if (pending > batch || (pending > 0 && time - reportedAt > OBSERVATION_DELAY)) {
            reportedAt = time;
            List<Observation> merged = new ArrayList<>(pending);
            runners.forEach(runner -> merged.addAll(runner.drainObservations()));
            if (runners.size() > 1) {
                merged.sort(Observation.TIMELINE);
            }
            merged.forEach(listener::observed);
        }
        listener.reached(time);
    }
}
