package io.rdmasim.local.search;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.Finding;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.formats.Printable;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Setting;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The failure that shrinking must preserve, as upper limits that the run exceeds. Lower limits are not used, because a
 * smaller scenario could miss an expected count only by being smaller.
 *
 * @param appFailure how an app has to fail, without its host and numbers, in which case there are no limits; else empty
 * @param programFailures how programs have to fail, where a limit counts their failures
 * @param kept the failures, with their roots, that the limits counted in the original run
 * @param roots the original run's roots. Where no failure is kept, a smaller run may have no other
 */
public record Goal(
        List<Expectation> limits,
        String appFailure,
        List<ProgramFailure> programFailures,
        List<FailureKind> kept,
        Set<String> roots) {
    private static final String UNRECOVERED = "connections.unrecovered";

    /** A run, with the means to explain it. */
    private record Run(Trial trial, Explainer explainer) {
        static Run of(ScenarioFile file) {
            Explainer explainer = new Explainer(file.scenario().topology());
            return new Run(Trial.of(file, explainer), explainer);
        }

        List<FailureKind> failures() {
            return FailureKind.allOf(explainer.explain(node -> true));
        }

        String appFailure() {
            return trial.appFailure()
                    .replaceFirst(" on \\S+ at \\S+ s:", " with")
                    .replaceAll("(?<= )(0x\\p{XDigit}+|\\d+)\\b", "N");
        }
    }

    /**
     * Derives the goal from a run: its first finding and the first upper limit that it breaks. If the run fails only by
     * a count that is too low, the goal is a program that failed, or the worst that happened to its connections.
     */
    public static Optional<Goal> of(ScenarioFile file) {
        Run run = Run.of(file);
        Trial trial = run.trial;
        RunResult result = trial.result();
        if (result == null) {
            List<FailureKind> fatal = run.failures().stream()
                    .filter(failure -> failure.symptom() == Failure.Symptom.APP_FAILURE)
                    .limit(1)
                    .toList();
            return Optional.of(new Goal(List.of(), run.appFailure(), List.of(), fatal, Set.of()));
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
        return limits.isEmpty() ? Optional.empty() : Optional.of(exceeding(limits, run));
    }

    /** Returns the goal of keeping a metric above 0. It is empty if the run does not meet that. */
    public static Optional<Goal> ofMetric(ScenarioFile file, String metric) {
        Run run = Run.of(file);
        return isExceeded(none(metric), run.trial.metrics())
                ? Optional.of(exceeding(List.of(none(metric)), run))
                : Optional.empty();
    }

    /** Returns the goal of exceeding these limits. A limit that counts failures stands for the first such failure that the run had. */
    private static Goal exceeding(List<Expectation> limits, Run run) {
        List<FailureKind> failures = run.failures();
        return new Goal(
                limits,
                "",
                limits.stream()
                        .flatMap(limit -> run.trial.programFailures().stream()
                                .filter(failure -> Expectation.names(limit.metric(), failure.metric()))
                                .limit(1))
                        .toList(),
                limits.stream()
                        .flatMap(limit -> failures.stream()
                                .filter(failure -> failure.isCountedBy(limit.metric()))
                                .limit(1))
                        .toList(),
                failures.stream().map(FailureKind::root).collect(Collectors.toSet()));
    }

    private static Expectation none(String metric) {
        return new Expectation(metric, Expectation.Comparison.EQUAL, BigDecimal.ZERO);
    }

    /** Runs a scenario, and tells whether it fails in this way. */
    boolean isMetBy(ScenarioFile file) {
        Run run = Run.of(file);
        if (!run.appFailure().equals(appFailure)
                || !limits.stream().allMatch(limit -> isExceeded(limit, run.trial.metrics()))
                || !run.trial.programFailures().containsAll(programFailures)) {
            return false;
        }
        List<FailureKind> failures = run.failures();
        boolean onlyLimits = kept.isEmpty() && appFailure.isEmpty() && programFailures.isEmpty();
        return onlyLimits
                ? failures.stream().map(FailureKind::root).allMatch(roots::contains)
                : failures.containsAll(kept);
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
        return !appFailure.isEmpty()
                ? Printable.of(appFailure)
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
