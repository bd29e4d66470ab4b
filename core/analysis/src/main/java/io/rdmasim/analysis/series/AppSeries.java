package io.rdmasim.analysis.series;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.analysis.series.Column.Unit;
import io.rdmasim.analysis.series.Grid.Merge;
import io.rdmasim.analysis.series.Grid.Track;
import io.rdmasim.api.Time;
import io.rdmasim.sim.observe.ProgramCounter;
import io.rdmasim.sim.observe.Sample;
import io.rdmasim.sim.scenario.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/** The series of the apps that share one name. */
final class AppSeries {
    final String name;

    /** What the names of its columns begin with. */
    final String prefix;

    final Track operations;
    final Track errors;
    final Track failedPrograms;
    final Track longestOnset;

    private final Grid grid;
    private final boolean real;
    private final Track bytes;
    private final Track latencySumNs;
    private final Track longestLatency;
    private final Track longestWait;
    private final Track waitedSince;

    AppSeries(Deployment app, Grid grid) {
        this.grid = grid;
        name = app.name();
        prefix = prefixOf(app);
        real = app.real();
        operations = grid.track(Merge.SUM);
        errors = grid.track(Merge.SUM);
        failedPrograms = grid.track(Merge.SUM);
        longestOnset = grid.track(Merge.MAX);
        bytes = grid.track(Merge.SUM);
        latencySumNs = grid.track(Merge.SUM);
        longestLatency = grid.track(Merge.MAX);
        longestWait = grid.track(Merge.MAX);
        waitedSince = grid.track(Merge.MIN);
    }

    /** A real program's operations are its work requests. They have a prefix of their own, because no metric counts them. */
    static String prefixOf(Deployment app) {
        return "apps." + app.name() + (app.real() ? ".verbs." : ".");
    }

    void add(Sample sample) {
        operations.record(sample.time, sample.operations);
        errors.record(sample.time, sample.errors);
        longestOnset.record(sample.time, sample.longestOnset);
        bytes.record(sample.time, sample.bytes);
        latencySumNs.record(sample.time, sample.latencySumNs);
        longestLatency.record(sample.time, sample.longestLatency);
        longestWait.record(sample.time, sample.longestWait);
        waitedSince.record(sample.time, sample.waitedSince);
    }

    /** Returns the app's columns. Without samples, there are only those that events give. */
    List<Column> columns(boolean sampled) {
        List<Column> columns = new ArrayList<>();
        if (sampled) {
            columns.add(new Column(prefix + "ops", Unit.COUNT, operations::get));
            columns.add(new Column(prefix + "bytes", Unit.COUNT, bytes::get));
            columns.add(new Column(prefix + "ops_per_s", Unit.RATE, operations::get));
            columns.add(new Column(prefix + "bytes_per_s", Unit.RATE, bytes::get));
            columns.add(new Column(
                    prefix + "latency.mean_s",
                    Unit.TIME,
                    row -> latencySumNs.get(row) / Math.max(1, operations.get(row)) * NANOSECOND));
            columns.add(new Column(prefix + "latency.max_s", Unit.TIME, longestLatency::get));
            columns.add(new Column(prefix + "waiting.max_s", Unit.TIME, waiting()));
        }
        columns.add(new Column(prefix + "errors", Unit.COUNT, errors::get));
        if (real) {
            columns.add(new Column(ProgramCounter.FAILED.metric(name), Unit.COUNT, failedPrograms::get));
        }
        return columns;
    }

    /** Returns the age of the oldest wait in each row. A wait is recorded where it ends, so the rows are read backwards. */
    private IntToLongFunction waiting() {
        long[] ages = new long[grid.used()];
        long oldest = Time.NEVER;
        for (int row = ages.length - 1; row >= 0; row--) {
            ages[row] = oldest == Time.NEVER
                    ? longestWait.get(row)
                    : Math.max(longestWait.get(row), (row + 1) * grid.width() - oldest);
            oldest = Math.min(oldest, waitedSince.get(row));
        }
        return row -> row < ages.length ? ages[row] : 0;
    }
}
