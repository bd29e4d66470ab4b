package io.rdmasim.analysis;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.util.List;
import java.util.NavigableMap;

/** What a run came to. It is the same however the run was executed. */
public record RunResult(
        String digest,
        NavigableMap<String, Number> metrics,
        List<Expectation.Verdict> verdicts,
        List<Finding> findings) {
    public static RunResult of(Scenario scenario, List<Expectation> expectations, Tally tally) {
        List<Finding> findings = Findings.of(
                tally.clues(), node -> scenario.topology().node(node).name());
        NavigableMap<String, Number> metrics = Metrics.of(scenario, tally, findings);
        return new RunResult(
                tally.digest(),
                metrics,
                expectations.stream()
                        .map(expectation -> expectation.check(metrics))
                        .toList(),
                findings);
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
