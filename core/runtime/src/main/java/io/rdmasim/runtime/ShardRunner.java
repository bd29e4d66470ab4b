package io.rdmasim.runtime;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.Simulation;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * Runs one shard: builds it, steps it, injects faults, hands over its output, and guards against an app that throws or
 * never returns. Threaded runs, replay, tests, the ibsim bridge and the services all use it, and differ only in how far
 * they let it run and where its output goes.
 */
public final class ShardRunner implements AutoCloseable {
    private final Simulation simulation;
    private final Shard shard;
    private final LoadSampler load;
    private final Watchdog watchdog;
    private final Watchdog.WatchedShard watched;
    private long now;

    /** Builds the shard of the nodes that {@code holds} accepts. Shards that run together share one watchdog. */
    public ShardRunner(ShardBuilder builder, IntPredicate holds, Watchdog watchdog) {
        this.watchdog = watchdog;
        simulation = builder.build(holds);
        shard = simulation.shard();
        load = new LoadSampler(simulation, builder.scenario());
        watched = watchdog.watch(simulation.observer().apps());
    }

    public ShardRunner(Scenario scenario, Detail detail, IntPredicate holds) {
        this(new ShardBuilder(scenario, detail), holds, new Watchdog());
    }

    /** Throws {@link AppFailedException} for the earliest app failure in these shards, if there is one. */
    public static void checkApps(List<ShardRunner> shards) {
        AppFailedException.check(
                shards.stream().map(each -> each.simulation.observer().apps()).toList());
    }

    public Simulation simulation() {
        return simulation;
    }

    /** Returns the time that the shard has reached. Every earlier event has run. */
    public long now() {
        return now;
    }

    /** When the shard's next event is due, or {@link Time#NEVER}. */
    public long nextTime() {
        return shard.nextTime();
    }

    /** How many events have run. */
    public long executed() {
        return shard.executed();
    }

    /** Runs {@code steps} on a thread of its own, and throws {@link AppFailedException} if a callback does not return. */
    public <T> T supervise(Callable<T> steps) {
        return watchdog.supervise(steps);
    }

    /** Takes a packet from another shard. */
    public void accept(Message message) {
        shard.accept(message);
    }

    public void inject(Fault fault) {
        simulation.faults().schedule(fault);
    }

    /**
     * Runs every event before {@code horizon}. The caller must then drain the output and check {@link #hasFailedApp}.
     */
    public void runUntil(long horizon) {
        watched.enter();
        now = horizon;
        load.runUntil(horizon);
        watchdog.checkNotAbandoned();
    }

    /**
     * Advances a shard that runs alone. It skips idle time and then runs for {@code stretch}, but not beyond {@code
     * limit}. An app's failure is thrown only after {@code output} has received the events that led up to it.
     */
    public void step(long limit, long stretch, Consumer<Observation> output) {
        runUntil(Math.min(limit, Time.plus(Math.max(now, nextTime()), stretch)));
        drainObservations().forEach(output);
        checkApps(List.of(this));
    }

    /** Brings every node's clock to {@link #now}, so that the caller can act on a node from outside any event. */
    public void alignClocks() {
        shard.alignClocks();
    }

    public boolean hasFailedApp() {
        return simulation.observer().apps().failure() != null;
    }

    /** Hands over the packets for other shards. */
    public void drainOutbox(Consumer<Message> carrier) {
        shard.drainOutbox(carrier);
    }

    public int pendingObservations() {
        return simulation.observer().pending();
    }

    /** The observations since the last call, in timeline order. */
    public List<Observation> drainObservations() {
        return simulation.observer().drain();
    }

    /** What the apps have done since the last call, for the run's series. */
    public Samples drainSamples() {
        return simulation.observer().sampler().drain();
    }

    /** The totals so far. Every event before {@code time} must have run. */
    public Tally tally(long time) {
        Tally tally = simulation.tally(time);
        tally.load().add(load.history());
        return tally;
    }

    /** Kills the shard's real programs. Any thread may call it, however the run has ended. */
    @Override
    public void close() {
        simulation.programs().close();
    }
}
