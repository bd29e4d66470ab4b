package io.rdmasim.local.search;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.scenario.Cuts;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.FaultScript;
import io.rdmasim.sim.scenario.Scenario;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Cuts a failing scenario down for as long as it still fails in the same way. */
public final class Shrinker {
    private final Goal goal;
    private final Consumer<ScenarioFile> onProgress;
    private final Set<String> tried = new HashSet<>();

    /** The time from the end of the last fault to the end of the original run. */
    private final long tail;

    private ScenarioFile best;

    private Shrinker(ScenarioFile file, Goal goal, Consumer<ScenarioFile> onProgress) {
        this.goal = goal;
        this.onProgress = onProgress;
        best = file.rewritten(goal.writeInto(file.root()));
        tail = file.scenario().duration() - lastChange(file.scenario());
    }

    /**
     * Returns a scenario that meets the goal, and would not without any one of its faults, apps or hosts. {@code onProgress}
     * receives each smaller scenario.
     */
    public static ScenarioFile shrink(ScenarioFile file, Goal goal, Consumer<ScenarioFile> onProgress) {
        Shrinker shrinker = new Shrinker(file, goal, onProgress);
        shrinker.attempt(shrinker.cuts().withFaultsSpeltOut());
        for (String before = ""; !before.equals(shrinker.best.text().yaml()); ) {
            before = shrinker.best.text().yaml();
            shrinker.pass();
        }
        return shrinker.best;
    }

    /** Tries every kind of cut once. The cuts that make later trials cheaper come first. */
    private void pass() {
        attempt(cuts().withOneConnectionEach());
        Cuts ofFaults = cuts();
        reduce(ofFaults.faults(), ofFaults::withFaults);
        shorten();
        Cuts ofApps = cuts();
        reduce(ofApps.apps(), ofApps::withApps);
        Cuts ofHosts = cuts();
        reduce(ofHosts.hosts(), ofHosts::withHosts);
        for (int fault = 0; fault < best.scenario().faults().size(); fault++) {
            Cuts ofTargets = cuts();
            int index = fault;
            reduce(ofTargets.targetsOf(index), targets -> ofTargets.withTargets(index, targets));
        }
        attempt(cuts().withoutGroups());
        if (!attempt(cuts().onStar())) {
            cuts().onFewestLeaves().ifPresent(this::attempt);
        }
        long idle = best.scenario().faults().stream().mapToLong(Fault::at).min().orElse(0);
        for (long shift = rounded(idle - idle / 10);
                shift >= best.scenario().duration() / 10 && shift > 0 && !attempt(cuts().earlierBy(shift)); ) {
            shift = rounded(shift / 2);
        }
    }

    /** Tries to remove slices of the items, halving the slice's size down to 1, as delta debugging does. */
    private <T> void reduce(List<T> all, Function<List<T>, Setting> keeping) {
        List<T> items = all;
        for (int size = items.size(); size > 0; size = size == 1 ? 0 : (Math.min(size, items.size() + 1) + 1) / 2) {
            for (int from = 0; from < items.size(); ) {
                List<T> rest = new ArrayList<>(items);
                rest.subList(from, Math.min(rest.size(), from + size)).clear();
                if (attempt(keeping.apply(rest))) {
                    items = rest;
                } else {
                    from += size;
                }
            }
        }
    }

    private void shorten() {
        if (goal.dependsOnEndOfRun()) {
            long end = lastChange(best.scenario()) + tail;
            if (end < best.scenario().duration() && end > 0) {
                attempt(cuts().endingAt(end));
            }
            return;
        }
        for (long tooShort = 0;
                best.scenario().duration() - tooShort > best.scenario().duration() / 8; ) {
            long middle = rounded((tooShort + best.scenario().duration()) / 2);
            if (middle <= tooShort) {
                return;
            }
            tooShort = attempt(cuts().endingAt(middle)) ? tooShort : middle;
        }
    }

    private boolean attempt(Setting smaller) {
        ScenarioFile candidate;
        try {
            candidate = best.rewritten(smaller);
        } catch (BadInputException noLongerAScenario) {
            return false;
        }
        String text = candidate.text().yaml();
        if (text.equals(best.text().yaml()) || !tried.add(text) || !goal.isMetBy(candidate)) {
            return false;
        }
        best = candidate;
        onProgress.accept(best);
        return true;
    }

    private Cuts cuts() {
        return new Cuts(best);
    }

    /** Returns the time at which the last fault ends. A fault that outlasts the run counts by its beginning. */
    private static long lastChange(Scenario scenario) {
        return IntStream.range(0, scenario.faults().size())
                .mapToLong(index -> {
                    Fault fault = scenario.faults().get(index);
                    return FaultScript.turnsOf(fault, index, scenario).stream()
                            .mapToLong(turn ->
                                    turn.at() + (fault.length() < scenario.duration() - turn.at() ? fault.length() : 0))
                            .max()
                            .orElse(0);
                })
                .max()
                .orElse(0);
    }

    /** Rounds a time down to two significant digits. */
    private static long rounded(long time) {
        return BigDecimal.valueOf(time)
                .round(new MathContext(2, RoundingMode.DOWN))
                .longValue();
    }
}
