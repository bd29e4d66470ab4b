package io.rdmasim.sim.scenario;

import static io.rdmasim.api.Time.NANOSECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.AppTally;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Ends;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.observe.ProgramCounter;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.ulp.collective.CollectiveJob;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.DropReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What the model has measured in a run, as a flat table. Counts are longs and the rest doubles; all come from integers,
 * by the same steps.
 */
public final class Measurements {
    private static final List<Integer> USUAL_REJECTS =
            List.of(CmRej.TIMEOUT, CmRej.INVALID_SERVICE_ID, CmRej.STALE_CONNECTION, CmRej.CONSUMER_DEFINED);

    private final NavigableMap<String, Number> values = new TreeMap<>();

    private Measurements() {}

    public static NavigableMap<String, Number> of(Scenario scenario, Tally tally) {
        Measurements metrics = new Measurements();
        USUAL_REJECTS.forEach(reason -> metrics.count("cm.rej." + reason, 0));
        scenario.apps().stream()
                .filter(Deployment::real)
                .forEach(app -> Stream.of(ProgramCounter.values())
                        .forEach(counter -> metrics.count(counter.metric(app.name()), 0)));
        tally.sums().forEach(metrics::count);
        metrics.count("fabric.switches", scenario.topology().switches().size());
        metrics.count("fabric.hosts", scenario.topology().hosts().size());
        metrics.count("fabric.machines", scenario.topology().machines().size());
        metrics.count("fabric.links", scenario.topology().cables().size());
        metrics.count(
                "packets.dropped",
                Arrays.stream(DropReason.values())
                        .mapToLong(reason -> tally.sums().getOrDefault(reason.metric(), 0L))
                        .sum());
        metrics.count(
                "cm.req.peak_per_s",
                tally.requestsBySecond().values().stream()
                        .mapToLong(count -> count)
                        .max()
                        .orElse(0));
        List.of(Peak.SA_QUEUE, Peak.BUFFER)
                .forEach(peak -> metrics.count(peak.metric(), tally.peaks().getOrDefault(peak.metric(), 0L)));
        metrics.seconds(Peak.NVME_IO_STALL.metric(), tally.peaks().getOrDefault(Peak.NVME_IO_STALL.metric(), 0L));

        metrics.management(scenario, tally);
        metrics.connections(tally);
        IntStream.range(0, scenario.apps().size())
                .forEach(app -> metrics.collective(scenario.apps().get(app), app, tally));
        Stream.concat(scenario.apps().stream().map(Deployment::name), tally.apps().keySet().stream())
                .toList()
                .forEach(name -> metrics.app("apps." + name + ".", tally.app(name)));
        return metrics.values;
    }

    /**
     * Computes the connection metrics. A connection is up if the other host holds the matching end and neither side has
     * stalled. A connection that is not up, although its app believes so, counts as unrecovered from when it last
     * worked.
     */
    private void connections(Tally tally) {
        Ends pairs = new Ends(tally.ends());
        LongStream.Builder outages = LongStream.builder();
        long up = 0;
        long halfOpen = 0;
        long stalled = 0;
        long neverLost = 0;
        for (ConnectionEnd end : tally.ends()) {
            ConnectionEnd peer = pairs.peerOf(end);
            halfOpen += peer == null ? 1 : 0;
            if (!end.wanted()) {
                continue;
            }
            long downFor = pairs.downFor(end);
            if (downFor > 0) {
                outages.add(downFor);
                stalled += peer == null ? 0 : 1;
            } else if (peer != null) {
                up++;
                neverLost += end.neverLost() ? 1 : 0;
            }
        }
        long[] unnoticed = outages.build().toArray();
        count("connections.up", up);
        count("connections.half_open", halfOpen);
        count("connections.stalled", stalled);
        add(Counter.CONNECTIONS_NEVER_LOST, neverLost);
        add(Counter.CONNECTIONS_UNRECOVERED, unnoticed.length);
        recovery(LongStream.concat(tally.recoveries().longStream(), LongStream.of(unnoticed))
                .toArray());
    }

    /** The subnet managers' metrics. They leave out a manager that is another program, which records no events. */
    private void management(Scenario scenario, Tally tally) {

        long end = scenario.managers().isEmpty() ? 0 : scenario.duration();
        long up = tally.evidence(EvidenceEvent.Configured.class)
                .mapToLong(Event::time)
                .min()
                .orElse(end);
        seconds("sm.subnet_up_s", up);
        seconds(
                "sm.failover_s",
                longestWait(
                        tally.evidence(EvidenceEvent.MasterLost.class),
                        tally.evidence(EvidenceEvent.Configured.class),
                        end));
        seconds(
                "sm.reroute_s",
                longestWait(
                        tally.evidence(EvidenceEvent.LinkLost.class), tally.evidence(EvidenceEvent.Routed.class), end));
    }

    /**
     * Returns the longest time from a loss to its repair. The repair is the first of {@code sweeps} whose sweep began
     * no earlier than the loss. A loss that is never repaired counts until {@code end}.
     */
    private static long longestWait(
            Stream<? extends Event> losses, Stream<? extends EvidenceEvent.SweepStep> sweeps, long end) {
        // This maps the start of each sweep to the earliest step of that sweep or of any later one.
        NavigableMap<Long, Long> repairedAt = new TreeMap<>();
        repairedAt.put(Time.NEVER, end);
        sweeps.forEach(sweep -> repairedAt.merge(sweep.since(), sweep.time(), Math::min));
        long earliest = end;
        for (Map.Entry<Long, Long> sweep : repairedAt.descendingMap().entrySet()) {
            earliest = Math.min(earliest, sweep.getValue());
            sweep.setValue(earliest);
        }
        return losses.mapToLong(loss ->
                        requireNonNull(repairedAt.ceilingEntry(loss.time())).getValue() - loss.time())
                .reduce(0, Math::max);
    }

    private void recovery(long[] times) {
        Arrays.sort(times);
        seconds("recovery.p50_s", percentile(times, 50));
        seconds("recovery.p99_s", percentile(times, 99));
        seconds("recovery.max_s", percentile(times, 100));
    }

    private void app(String prefix, AppTally app) {
        long operations = app.latency.getTotalCount();
        double active = app.lastEnd > app.firstStart ? Time.toSeconds(app.lastEnd - app.firstStart) : 0;
        count(prefix + "ops", operations);
        count(prefix + "bytes", app.bytes);
        count(prefix + "verified_bytes", app.verifiedBytes);
        count(prefix + "corrupt", app.corrupt);
        count(prefix + "errors", app.errors);
        count(prefix + "unfinished", app.unfinished);
        values.put(prefix + "ops_per_s", active == 0 ? 0 : operations / active);
        values.put(prefix + "bytes_per_s", active == 0 ? 0 : app.bytes / active);
        seconds(prefix + "latency.p50_s", app.latency.getValueAtPercentile(50) * NANOSECOND);
        seconds(prefix + "latency.p99_s", app.latency.getValueAtPercentile(99) * NANOSECOND);
        seconds(prefix + "latency.max_s", Math.max(app.latency.getMaxValue() * NANOSECOND, app.longestStall));
    }

    /**
     * Computes the metrics of a collective job from the steps that all its machines have finished. A step takes as long as
     * it did on its slowest machine. The bus bandwidth is that of the machine which was slowest in all.
     */
    private void collective(Deployment app, int index, Tally tally) {
        if (app.programs().values().stream().noneMatch(CollectiveJob.Part.class::isInstance)) {
            return;
        }
        Map<Integer, List<EvidenceEvent.StepDone>> byStep = new TreeMap<>();
        tally.evidence(EvidenceEvent.StepDone.class)
                .filter(done -> done.app() == index)
                .forEach(done -> byStep.computeIfAbsent(done.step(), unused -> new ArrayList<>())
                        .add(done));
        List<List<EvidenceEvent.StepDone>> steps = byStep.values().stream()
                .filter(step -> step.stream().mapToInt(Event::node).distinct().count()
                        == app.programs().size())
                .toList();
        long[] times = steps.stream()
                .mapToLong(step -> step.stream()
                        .mapToLong(EvidenceEvent.StepDone::took)
                        .max()
                        .orElse(0))
                .sorted()
                .toArray();
        Map<Integer, List<EvidenceEvent.StepDone>> byMachine = new TreeMap<>();
        steps.stream()
                .flatMap(List::stream)
                .forEach(done -> byMachine
                        .computeIfAbsent(done.node(), unused -> new ArrayList<>())
                        .add(done));
        String prefix = "apps." + app.name() + ".";
        count(prefix + "steps", times.length);
        seconds(prefix + "step.p50_s", percentile(times, 50));
        seconds(prefix + "step.max_s", percentile(times, 100));
        values.put(
                prefix + "busbw_bytes_per_s",
                byMachine.values().stream()
                        .mapToDouble(Measurements::busBandwidth)
                        .min()
                        .orElse(0));
    }

    private static double busBandwidth(List<EvidenceEvent.StepDone> steps) {
        long time = steps.stream().mapToLong(EvidenceEvent.StepDone::took).sum();
        return time == 0
                ? 0
                : steps.stream().mapToLong(EvidenceEvent.StepDone::busBytes).sum() / Time.toSeconds(time);
    }

    /** Returns a percentile by the nearest-rank method. */
    private static long percentile(long[] sorted, int percent) {
        return sorted.length == 0 ? 0 : sorted[(int) (((long) sorted.length * percent + 99) / 100 - 1)];
    }

    private void count(String name, long value) {
        values.put(name, value);
    }

    private void add(Counter counter, long more) {
        count(counter.metric(), values.getOrDefault(counter.metric(), 0L).longValue() + more);
    }

    private void seconds(String name, long time) {
        values.put(name, Time.toSeconds(time));
    }
}
