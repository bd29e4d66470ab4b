package io.rdmasim.analysis.series;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Resolution;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.wire.DropReason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Gathers a run's results over time. It takes the events in their order, and the samples in any. It may be read at any
 * moment, for the time up to which it has been given both.
 */
public final class RunSeries implements Consumer<Event> {
    /** The rows of all apps together. A scenario with many apps gets wider rows in a long run, so that memory stays bounded. */
    private static final int MOST_APP_ROWS = 1_000_000;

    private static final int WORST_HOSTS = 10;

    private final Topology topology;
    private final Grid grid;
    private final ConnectionSeries connections;
    private final Reasons<Integer> rejects;
    private final Reasons<DropReason> drops;
    private final Map<String, AppSeries> apps = new LinkedHashMap<>();
    private final Map<Integer, AppSeries> appsByPlace = new HashMap<>();
    private final Steps steps;
    private final NavigableMap<Integer, Harm> hosts = new TreeMap<>();

    /** It stays false for a run of release 0.1.0, which has no samples. */
    private boolean sampled;

    public RunSeries(Scenario scenario) {
        topology = scenario.topology();
        int rowsOfEach = MOST_APP_ROWS / Math.max(1, scenario.apps().size());
        grid = new Grid(Math.max(Resolution.USUAL_INTERVALS, Math.min(Resolution.MOST_INTERVALS, rowsOfEach)));
        connections = new ConnectionSeries(topology, grid);
        rejects = new Reasons<>(Counter.CM_REJ.metric(), reason -> Counter.CM_REJ.metric() + "." + reason, grid);
        drops = new Reasons<>("packets.dropped", DropReason::metric, grid);
        steps = new Steps(topology);
        for (Deployment app : scenario.apps()) {
            appsByPlace.put(
                    appsByPlace.size(),
                    apps.computeIfAbsent(AppSeries.prefixOf(app), unused -> new AppSeries(app, grid)));
        }
    }

    @Override
    public void accept(Event event) {
        if (event instanceof PacketEvent.Dropped drop) {
            drops.count(drop.time(), drop.reason());
        } else if (event instanceof ConnectionEvent connection) {
            connectionChanged(connection);
        } else if (event instanceof IbCmEvent.RejSent reject) {
            rejects.count(reject.time(), reject.reason());
        } else if (event instanceof AppEvent.ErrorCounted error) {
            appAt(error.app()).ifPresent(app -> app.errors.record(error.time(), 1));
            blame(error.node(), error.time(), harm -> harm.errors++);
        } else if (event instanceof ProgramEvent.Exited exit && !exit.isSuccess()) {
            appAt(exit.app()).ifPresent(app -> app.failedPrograms.record(exit.time(), 1));
            blame(exit.node(), exit.time(), harm -> harm.errors++);
        } else if (event instanceof FaultEvent.Begin begin) {
            grid.cover(begin.time());
            steps.begin(begin);
        } else if (event instanceof FaultEvent.End end) {
            steps.end(end);
        }
    }

    public void add(Samples samples) {
        sampled = true;
        samples.intervals().forEach(sample -> appAt(sample.app).ifPresent(app -> app.add(sample)));
        samples.longestWaits().forEach((node, wait) -> harmOf(hosts, node).waited(wait));
    }

    /** Takes the totals of the run, which has ended at {@code end}. They reveal the connections that had died unnoticed. */
    public void finish(Tally totals, long end) {
        connections.finish(totals, end, steps);
    }

    /** Ends a run of which the totals are not known, but only that {@code up} connections were up at its {@code end}. */
    public void finish(long up, long end) {
        connections.finish(up, end);
    }

    public SeriesTable table(long until) {
        List<Column> columns = new ArrayList<>(connections.columns());
        apps.values().forEach(app -> columns.addAll(app.columns(sampled)));
        columns.addAll(rejects.columns());
        columns.addAll(drops.columns());
        return new SeriesTable(columns, grid, until);
    }

    public Effects effects(long until) {
        NavigableMap<Long, Harm> periods = steps.periods();
        NavigableMap<Integer, Harm> machines = new TreeMap<>(hosts);
        machines.replaceAll((node, harm) -> new Harm().add(harm));
        connections.forEachOutage(outage -> {
            requireNonNull(periods.floorEntry(outage.since())).getValue().stillDown(until - outage.since());
            harmOf(machines, outage.node()).stillDown(until - outage.since());
        });
        Column up = connections.columns().get(0);
        return new Effects(
                steps.all().stream()
                        .map(step -> effectOf(step, until, periods, up))
                        .toList(),
                machines.entrySet().stream()
                        .filter(host -> !host.getValue().isNone())
                        .sorted(Map.Entry.comparingByValue(Harm.WORST_FIRST))
                        .limit(WORST_HOSTS)
                        .map(host ->
                                new Effects.Host(topology.machineName(host.getKey()), host.getKey(), host.getValue()))
                        .toList());
    }

    /** Returns a copy of the table and the effects, for the page. */
    public Map<String, Object> json(long until) {
        Map<String, Object> json = table(until).json();
        json.put(
                "apps",
                apps.values().stream()
                        .map(app -> new TreeMap<>(Map.of("name", app.name, "prefix", app.prefix)))
                        .toList());
        json.putAll(effects(until).json());
        return json;
    }

    private void connectionChanged(ConnectionEvent event) {
        long took = connections.accept(event);
        if (took != ConnectionSeries.NO_RECOVERY) {
            blame(event.node(), event.time() - took, harm -> harm.recovered(took));
        } else if (event instanceof ConnectionEvent.Lost) {
            blame(event.node(), event.time(), harm -> harm.lost++);
        } else if (event instanceof ConnectionEvent.Failed) {
            blame(event.node(), event.time(), harm -> harm.failed++);
        }
    }

    /** Events count for a step by their exact time. What comes from samples is known only for whole rows. */
    private StepEffect effectOf(Step step, long end, NavigableMap<Long, Harm> periods, Column up) {
        long until = steps.until(step, end);
        Harm harm = periods.subMap(step.begin, until).values().stream().reduce(new Harm(), Harm::add);
        long width = grid.width();
        int first = (int) (step.begin / width);
        long after = Math.max(first + 1, until == end ? (until - 1) / width + 1 : until / width);
        double seconds = Time.toSeconds(Math.max(1, Math.min(end, after * width) - first * width));
        // The first row after all that was recorded stands for every later one.
        int last = (int) Math.min(after - 1, grid.used());
        Map<String, Double> rates = new LinkedHashMap<>();
        for (AppSeries app : sampled ? apps.values() : List.<AppSeries>of()) {
            long operations = 0;
            for (int row = first; row <= last; row++) {
                operations += app.operations.get(row);
                harm.waited(app.longestOnset.get(row));
            }
            rates.merge(app.name, operations / seconds, Double::sum);
        }
        long fewestUp =
                IntStream.rangeClosed(first, last).mapToLong(up.values()).min().orElse(0);
        return new StepEffect(step, steps.countOf(step.fault), until, harm, fewestUp, rates);
    }

    private void blame(int node, long time, Consumer<Harm> addition) {
        addition.accept(harmOf(hosts, node));
        addition.accept(steps.at(time));
    }

    private Harm harmOf(Map<Integer, Harm> machines, int node) {
        return machines.computeIfAbsent(topology.leaderOf(node), unused -> new Harm());
    }

    private Optional<AppSeries> appAt(int place) {
        return Optional.ofNullable(appsByPlace.get(place));
    }
}
