package io.rdmasim.local.search;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.Finding;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.LocalRun;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.observe.Detail;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A run of which only the result is kept.
 *
 * @param result null if an app failed
 * @param appFailure empty if none did
 * @param programFailures the different ways in which real programs failed, the earliest first
 */
public record Trial(@Nullable RunResult result, String appFailure, List<ProgramFailure> programFailures) {
    public Trial(@Nullable RunResult result, String appFailure) {
        this(result, appFailure, List.of());
    }

    public static Trial of(ScenarioFile file) {
        return of(file, event -> {});
    }

    /** Runs a scenario, and passes on its notable events. */
    static Trial of(ScenarioFile file, Consumer<Event> events) {
        Set<ProgramFailure> failures = new LinkedHashSet<>();
        RunListener listener = RunListener.of(event -> {
            events.accept(event);
            if (event instanceof ProgramEvent.Exited exit && !exit.isSuccess()) {
                failures.add(ProgramFailure.of(exit));
            }
        });
        try {
            Outcome outcome = LocalRun.run(file.scenario(), Detail.notableOnly(), 1, listener);
            return new Trial(
                    RunResult.of(file.scenario(), file.expectations(), outcome.tally()), "", List.copyOf(failures));
        } catch (AppFailedException e) {
            return new Trial(
                    null, String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    public boolean passed() {
        return result != null && result.passed();
    }

    public boolean breaksExpectationOf(String metric) {
        return result != null
                && result.verdicts().stream()
                        .anyMatch(verdict -> !verdict.passed() && Expectation.names(verdict.metric(), metric));
    }

    public Map<String, Number> metrics() {
        return result == null ? Map.of() : result.metrics();
    }

    public List<Finding> findings() {
        return result == null ? List.of() : result.findings();
    }

    /** Describes why the run failed, or returns an empty string if it passed. */
    public String failure() {
        return result == null
                ? appFailure
                : result.verdicts().stream()
                        .filter(verdict -> !verdict.passed())
                        .map(verdict -> "%s is %s, expected %s"
                                .formatted(verdict.metric(), verdict.actual(), verdict.expected()))
                        .collect(Collectors.joining("; "));
    }
}
