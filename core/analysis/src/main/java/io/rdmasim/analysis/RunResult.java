package io.rdmasim.analysis;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.math.BigDecimal;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Stream;

/**
 * The result of a run, which is the same however the run was executed. A broken invariant counts as a failed
 * expectation.
 */
public record RunResult(
        String digest,
        NavigableMap<String, Number> metrics,
        List<Expectation.Verdict> verdicts,
        List<Finding> findings,
        List<Invariant.Check> invariants) {
    public static RunResult of(Scenario scenario, List<Expectation> expectations, Tally tally) {
        List<Finding> findings = Findings.of(
                tally.evidence(), node -> scenario.topology().node(node).name());
        List<Invariant.Check> invariants = Invariant.checkAll(tally, scenario.topology());
        NavigableMap<String, Number> metrics = Metrics.of(scenario, tally, findings, invariants);
        Stream<Expectation> implied = invariants.stream()
                .filter(check -> check.violations() > 0 && !check.invariant().isCoveredBy(expectations, metrics))
                .map(check ->
                        new Expectation(check.invariant().metric(), Expectation.Comparison.EQUAL, BigDecimal.ZERO));
        return new RunResult(
                tally.digest(),
                metrics,
                Stream.concat(expectations.stream(), implied)
                        .map(expectation -> expectation.check(metrics))
                        .toList(),
                findings,
                invariants);
    }

    public boolean passed() {
        return verdicts.stream().allMatch(Expectation.Verdict::passed);
    }

    public long count(String metric) {
        return value(metric).longValue();
    }

    public double measure(String metric) {
        return value(metric).doubleValue();
    }

    private Number value(String metric) {
        return requireNonNull(metrics.get(metric), metric);
    }
}
