package io.rdmasim.analysis;

import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Measurements;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.wire.CmRej;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run's flat table of results: the model's measurements, with the counts of its findings and broken invariants. */
public final class Metrics {
    /** The metrics that count what went well. All others count trouble, delay or effort. */
    private static final Pattern BETTER_HIGH =
            Pattern.compile("connections\\.(up|never_lost)|(bytes|packets)\\.delivered|wc\\.SUCCESS"
                    + "|apps\\.[^.]+\\.(ops|bytes|verified_bytes|steps|succeeded|\\w+_per_s)");

    private Metrics() {}

    /** Tells whether the least value of a metric is its worst, as for a throughput. */
    public static boolean isBetterHigh(String metric) {
        return BETTER_HIGH.matcher(metric).matches();
    }

    public static NavigableMap<String, Number> of(
            Scenario scenario, Tally tally, List<Finding> findings, List<Invariant.Check> invariants) {
        NavigableMap<String, Number> metrics = Measurements.of(scenario, tally);
        Stream.of(Finding.Kind.values()).forEach(kind -> metrics.put(kind.metric(), 0L));
        findings.forEach(finding -> metrics.put(finding.kind().metric(), (long) finding.count()));
        invariants.forEach(check -> metrics.put(check.invariant().metric(), check.violations()));
        return metrics;
    }

    /** Returns every name that an expectation may use in this scenario. */
    public static Set<String> names(Scenario scenario) {
        Set<String> names = new TreeSet<>(of(
                        scenario,
                        new Observer(Detail.notableOnly()).totals(),
                        List.of(),
                        Invariant.checkAll(new Tally(), scenario.topology()))
                .keySet());
        IntStream.rangeClosed(1, CmRej.LAST_REASON).forEach(reason -> names.add("cm.rej." + reason));
        return names;
    }
}
