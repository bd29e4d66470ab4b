package io.rdmasim.local.search;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.Finding;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Setting;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The failure that shrinking must preserve, as upper limits that the run exceeds. Lower limits are not used, because a
 * smaller scenario could miss an expected count only by being smaller.
 *
 * @param appFailure whether the failure is that of an app, in which case there are no limits
 * @param programFailures how programs have to fail, where a limit counts their failures
 */
public record Goal(List<Expectation> limits, boolean appFailure, List<ProgramFailure> programFailures) {
    private static final String UNRECOVERED = "connections.unrecovered";

    /**
     * Derives the goal from a run: its first finding and the first upper limit that it breaks. If the run fails only by
     * a count that is too low, the goal is a program that failed, or the worst that happened to its connections.
     */
    public static Optional<Goal> of(ScenarioFile file, Trial trial) {
        RunResult result = trial.result();
        if (result == null) {
            return Optional.of(new Goal(List.of(), true, List.of()));
        }
        Stream<Expectation> finding = result.findings().stream()
                .filter(found -> found.kind() != Finding.Kind.NOT_SIMULATED)
                .limit(1)
                .map(found -> none(found.kind().metric()));
        Stream<Expectation> invariants =
                result.verdicts().stream().skip(file.expectations().size()).map(verdict -> none(verdict.metric()));
        Stream<Expectation> broken = Stream.concat(invariants, file.expectations().stream())
                .filter(limit -> isExceeded(limit, result.metrics()))
                .limit(1);
        List<Expectation> limits = Stream.concat(finding, broken).distinct().toList();
        if (limits.isEmpty() && !result.passed()) {
            limits = Stream.concat(
                            trial.programFailures().stream().map(ProgramFailure::metric),
                            Stream.of(UNRECOVERED, "connections.half_open", "connections.lost", "connections.failed"))
                    .map(Goal::none)
                    .filter(limit -> isExceeded(limit, result.metrics()))
                    .limit(1)
                    .toList();
        }
        return Optional.of(exceeding(limits, trial)).filter(goal -> !goal.limits.isEmpty());
    }

    /** These limits. One on the failures of a program stands for the first such failure that the trial had. */
    public static Goal exceeding(List<Expectation> limits, Trial trial) {
        return new Goal(
                limits,
                false,
                limits.stream()
                        .flatMap(limit -> trial.programFailures().stream()
                                .filter(failure -> Expectation.names(limit.metric(), failure.metric()))
                                .limit(1))
                        .toList());
    }

    public static Expectation none(String metric) {
        return new Expectation(metric, Expectation.Comparison.EQUAL, BigDecimal.ZERO);
    }

    public boolean isMetBy(Trial trial) {
        return appFailure
                ? trial.result() == null
                : limits.stream().allMatch(limit -> isExceeded(limit, trial.metrics()))
                        && trial.programFailures().containsAll(programFailures);
    }

    /**
     * Tells whether the goal is about the state at the end of the run. Ending the run too early to recover would also
     * meet such a goal.
     */
    boolean dependsOnEndOfRun() {
        return limits.stream()
                .anyMatch(limit ->
                        limit.metric().equals(UNRECOVERED) || limit.metric().equals("connections.half_open"));
    }

    /** Returns the scenario with the goal's limits as its only expectations. */
    Setting writeInto(Setting root) {
        Setting expect = root.without("expect").get("expect");
        for (Expectation limit : limits) {
            expect = expect.with(
                    limit.metric(),
                    limit.comparison().symbol() + " " + limit.bound().toPlainString());
        }
        return root.with("expect", expect);
    }

    @Override
    public String toString() {
        return appFailure
                ? "an app fails"
                : Stream.concat(
                                limits.stream()
                                        .map(limit -> limit.metric() + " is above "
                                                + limit.bound().toPlainString()),
                                programFailures.stream().map(ProgramFailure::toString))
                        .collect(Collectors.joining(" and "));
    }

    private static boolean isExceeded(Expectation limit, Map<String, Number> metrics) {
        Expectation.Verdict verdict = limit.check(metrics);
        return !verdict.passed()
                && limit.comparison().symbol().matches("<=?|==")
                && new BigDecimal(verdict.actual().toString()).compareTo(limit.bound()) >= 0;
    }
}
