package io.rdmasim.local.replay;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Inspection;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.Frame;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One execution of a stored run. If the run has recorded packets, only the nodes of interest are executed. */
public final class Replay implements AutoCloseable {
    /** Steps are kept to about this many events, so that observations stream out. */
    private static final long STEP_EVENTS = 20_000;

    /**
     * What to replay.
     *
     * @param nodes the nodes of interest
     * @param detail which of their observations to keep
     * @param whatIf null to repeat the run as it was
     */
    public record Plan(
            BitSet nodes, Detail detail, @Nullable WhatIf whatIf) {}

    /**
     * How the replay compared with the record.
     *
     * @param verified how many packets agreed with the record, or from a folder how many events
     * @param divergence the first difference, or null
     */
    public record Verification(
            long until,
            long received,
            long verified,
            boolean digestChecked,
            @Nullable String divergence) {}

    private final StoredRun run;
    private final Plan plan;
    private final Scenario scenario;
    private final BitSet part;
    private final ShardRunner runner;
    private final List<Feed> feeds = new ArrayList<>();
    private final Verifier verifier;

    private final long extent;
    private Consumer<Frame> tap = frame -> {};
    private boolean verifying = true;
    private long now;
    private long window = Time.MICROSECOND;
    private int processesWithOldSettings;

    /** Prepares a replay. {@code file} is the run's scenario, with its apps loaded. */
    public Replay(StoredRun run, ScenarioFile file, Plan plan) {
        this.run = run;
        this.plan = plan;
        scenario = (plan.whatIf == null ? file : plan.whatIf.before()).scenario();
        Optional<RecordedTraffic> traffic = run.traffic();
        part = partFor(plan, traffic, scenario.topology());
        runner = new ShardRunner(scenario, plan.detail, part::get);
        List<Integer> shards = traffic.map(log ->
                        part.stream().map(log.map()::shardOf).distinct().boxed().toList())
                .orElse(List.of());
        long recorded = shards.stream()
                .mapToLong(shard -> traffic.orElseThrow().extent(shard))
                .min()
                .orElse(file.scenario().duration());
        // The round in which an app failed was never reported, but the whole fabric needs no packets from the record.
        extent = isWhole() && traffic.isPresent()
                ? run.appFailure().map(failure -> failure.time() + 1).orElse(recorded)
                : recorded;
        if (!isWhole()) {
            shards.forEach(shard -> feeds.add(new Feed(traffic.orElseThrow(), shard, part)));
        }
        verifier = traffic.<Verifier>map(log ->
                        new PacketVerifier(log, scenario, part, run.ending().isPresent()))
                .orElseGet(() -> new EventVerifier(run));
        runner.simulation().shard().tap(message -> {
            tap.accept((Frame) message);
            if (verifying) {
                verifier.sent((Frame) message);
            }
        });
    }

    /** Passes every packet to {@code watcher} as it is sent. */
    public void tap(Consumer<Frame> watcher) {
        tap = watcher;
    }

    /** Returns how many nodes the replay executes. */
    public int size() {
        return part.cardinality();
    }

    public boolean isWhole() {
        return size() == scenario.topology().nodes().size();
    }

    /** Wraps a listener, so that it also learns which LIDs the nodes that are not executed had before {@code until}. */
    public RunListener withAllLids(RunListener listener, long until) {
        return isWhole() ? listener : new RecordedLids(run, part::get, until, listener);
    }

    /** Returns how many running processes could not take a what-if's settings. */
    public int processesWithOldSettings() {
        return processesWithOldSettings;
    }

    /**
     * Runs every event before {@code limit}, but stops at the end of the record or at the first difference. Call it
     * only once.
     */
    public Verification runUntil(long limit, RunListener listener) {
        return runUntil(limit, listener, () -> false);
    }

    /** Runs like the other form, and also stops soon after {@code enough} holds. */
    public Verification runUntil(long limit, RunListener listener, BooleanSupplier enough) {
        WhatIf whatIf = plan.whatIf;
        advance(
                Math.min(limit, whatIf == null ? extent : whatIf.from()),
                listener,
                () -> verifier.hasDiverged() || enough.getAsBoolean());
        Optional<String> divergence = now == 0
                ? Optional.empty()
                : verifier.conclude(Math.min(now, extent)).map(Verifier.Divergence::text);
        if (whatIf != null && divergence.isPresent()) {
            throw new BadInputException(
                    "--set",
                    "the change already matters before %s, so give an earlier --from: %s"
                            .formatted(Units.formatTime(whatIf.from()), divergence.get()));
        }
        if (whatIf != null && now == whatIf.from()) {
            verifying = false;
            processesWithOldSettings = whatIf.apply(runner.simulation());
            advance(Math.min(limit, scenario.duration()), listener, enough);
        }
        boolean digestChecked = whatIf == null
                && divergence.isEmpty()
                && now == scenario.duration()
                && run.ending().isPresent();
        return new Verification(
                now,
                feeds.stream().mapToLong(Feed::fed).sum(),
                verifier.compared(),
                digestChecked,
                (digestChecked ? compareDigests() : divergence).orElse(null));
    }

    public Tally tally() {
        return runner.tally(now);
    }

    /** Returns what the executed apps have done, for the run's series. Call it only once. */
    public Samples samples() {
        return runner.drainSamples();
    }

    public List<Table> inspect(int node) {
        return Inspection.of(requireNonNull(runner.simulation().nodes().get(node)), scenario.topology());
    }

    @Override
    public void close() {
        runner.close();
        feeds.forEach(Feed::close);
        verifier.close();
    }

    /**
     * Returns the nodes to execute. An adapter needs its whole machine. A switch needs the other switches of its shard,
     * because the packets between them were not recorded. A what-if needs all nodes, because anything may differ after
     * the change.
     */
    private static BitSet partFor(Plan plan, Optional<RecordedTraffic> traffic, Topology topology) {
        BitSet part = (BitSet) plan.nodes.clone();
        if (traffic.isEmpty() || plan.whatIf != null) {
            part.set(0, topology.nodes().size());
            return part;
        }
        plan.nodes.stream().forEach(node -> topology.siblings(node).forEach(sibling -> part.set(sibling.id())));
        ShardMap map = traffic.get().map();
        Set<Integer> shards = topology.switches().stream()
                .filter(node -> plan.nodes.get(node.id()))
                .map(node -> map.shardOf(node.id()))
                .collect(Collectors.toSet());
        topology.switches().stream()
                .filter(node -> shards.contains(map.shardOf(node.id())))
                .forEach(node -> part.set(node.id()));
        return part;
    }

    private void advance(long until, RunListener listener, BooleanSupplier stop) {
        runner.supervise(() -> {
            while (now < until && !stop.getAsBoolean()) {
                step(until, listener);
            }
            return now;
        });
    }

    private void step(long until, RunListener listener) {

        long next = Math.min(
                runner.nextTime(),
                feeds.stream().mapToLong(Feed::nextTime).min().orElse(Time.NEVER));
        now = Math.min(until, Time.plus(Math.max(now, next), window));
        long before = runner.executed();
        feeds.forEach(feed -> feed.give(runner.simulation().shard(), now));
        runner.runUntil(now);
        runner.drainOutbox(message -> {});
        window = runner.executed() - before > STEP_EVENTS
                ? Math.max(1, window / 4)
                : Math.min(10 * Time.MILLISECOND, window * 2);
        for (Observation observation : runner.drainObservations()) {
            if (verifying && observation instanceof Event event) {
                verifier.observed(event);
            }
            listener.observed(observation);
        }
        listener.reached(now);
        ShardRunner.checkApps(List.of(runner));
    }

    private Optional<String> compareDigests() {
        Tally tally = tally();
        Map<Integer, Long> recorded =
                run.traffic().map(RecordedTraffic::digests).orElse(null);
        if (recorded == null) {
            return run.ending()
                    .map(StoredRun.Ending::digest)
                    .filter(digest -> !digest.equals(tally.digest()))
                    .map(digest ->
                            "every event matches, but the digest is %s and was %s".formatted(tally.digest(), digest));
        }
        return tally.digests().entrySet().stream()
                .filter(node -> !node.getValue().equals(recorded.get(node.getKey())))
                .findFirst()
                .map(
                        node -> scenario.topology().node(node.getKey()).name()
                                + " sent the recorded packets, but its digest differs: its events or its input are not those of the run");
    }
}
