package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.Watchdog;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs all shards on threads, in rounds. Each round runs to the earliest pending event plus the least latency between
 * shards.
 */
public final class LocalRun {
    /** A round with fewer events runs on one thread, because it would be over before other threads had woken. */
    private static final long MIN_EVENTS_FOR_THREADS = 400;
    /** Rounds are kept to about this many events, so that observations stream out and progress shows. */
    private static final long ROUND_EVENTS = 200_000;

    private static final int OBSERVATION_BATCH = 4096;

    /** Samples are passed on after this many rounds, so that they do not pile up in the shards. */
    private static final int SAMPLE_ROUNDS = 1024;
    /**
     * A batch of observations is passed on after this long even if it is small, so that a quiet run which is killed has
     * still written its events.
     */
    private static final long OBSERVATION_DELAY = 10 * MILLISECOND;

    private final Scenario scenario;
    private final RunListener listener;
    private final List<LocalShard> shards;
    private final long lookahead;
    private final Watchdog watchdog = new Watchdog();
    private final List<ShardRunner> runners;
    private long reportedAt;

    private LocalRun(Scenario scenario, Detail detail, int threads, RunListener listener) {
        this.scenario = scenario;
        this.listener = listener;
        ShardMap map = ThreadLayout.of(scenario.fabric(), threads);
        ShardBuilder builder = new ShardBuilder(scenario, detail);
        shards = IntStream.range(0, map.count())
                .mapToObj(index -> new LocalShard(index, map, builder, watchdog))
                .toList();
        runners = shards.stream().map(LocalShard::runner).toList();
        lookahead = map.horizons(scenario).lookahead();
    }

    /**
     * Runs a scenario. It throws {@link AppFailedException} if an app throws or never returns. The listener has by then
     * received all earlier observations.
     */
    public static Outcome run(Scenario scenario, Detail detail, int threads, RunListener listener) {
        LocalRun run = new LocalRun(scenario, detail, threads, listener);
        try (WorkerPool workers = new WorkerPool(Math.min(threads, run.shards.size()))) {
            long rounds = run.watchdog.supervise(() -> run.runRounds(workers));
            Tally total = new Tally();
            run.runners.forEach(runner -> total.merge(runner.tally(scenario.duration())));
            return new Outcome(total, new Execution("threads", rounds, List.of()));
        } finally {
            run.runners.forEach(ShardRunner::close);
        }
    }

    private long runRounds(WorkerPool workers) {
        long rounds = 0;
        long window = Math.min(lookahead, MICROSECOND);
        long lastEvents = 0;
        for (long next = nextTime(); next < scenario.duration(); next = nextTime()) {
            long horizon = Math.min(scenario.duration(), next + window);
            long round = rounds++;
            long before = executed();
            workers.run(
                    shards.size(),
                    lastEvents >= MIN_EVENTS_FOR_THREADS,
                    index -> shards.get(index).run(round, horizon, shards));

            if (hasFailedApp()) {
                report(horizon, 0);
                ShardRunner.checkApps(runners);
            }
            lastEvents = executed() - before;
            window = lastEvents > ROUND_EVENTS
                    ? Math.max(1, window / 4)
                    : Math.min(Math.min(lookahead, 10 * MILLISECOND), window * 2);
            report(horizon, OBSERVATION_BATCH);
            if (rounds % SAMPLE_ROUNDS == 0) {
                reportSamples();
            }
        }
        reportSamples();
        report(scenario.duration(), 0);
        return rounds;
    }

    private void reportSamples() {
        runners.forEach(runner -> listener.sampled(runner.drainSamples()));
    }

    private long nextTime() {
        long next = Time.NEVER;
        for (LocalShard shard : shards) {
            next = Math.min(next, shard.nextTime());
        }
        return next;
    }

    private boolean hasFailedApp() {
        for (ShardRunner runner : runners) {
            if (runner.hasFailedApp()) {
                return true;
            }
        }
        return false;
    }

    private long executed() {
        long events = 0;
        for (ShardRunner runner : runners) {
            events += runner.executed();
        }
        return events;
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
            merged.sort(Observation.TIMELINE);
            merged.forEach(listener::observed);
        }
        listener.reached(time);
    }
}
