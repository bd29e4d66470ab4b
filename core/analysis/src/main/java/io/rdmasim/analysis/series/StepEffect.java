package io.rdmasim.analysis.series;

import io.rdmasim.api.Time;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What happened from the beginning of a step until {@code until}. A recovery counts for the step in which its connection was
 * lost, and a wait for that in which it became a stall.
 *
 * @param of how many steps the fault has had
 * @param operationsPerSecond by the app's name
 */
public record StepEffect(
        Step step, int of, long until, Harm harm, long fewestUp, Map<String, Double> operationsPerSecond) {
    public static final Comparator<StepEffect> WORST_FIRST = Comparator.comparing(StepEffect::harm, Harm.WORST_FIRST);

    Map<String, @Nullable Object> json(boolean worst) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("fault", step.fault);
        json.put("do", step.action);
        json.put("step", step.number);
        json.put("of", of);
        json.put("at_s", Time.toSeconds(step.begin));
        json.put("end_s", step.end == Time.NEVER ? null : Time.toSeconds(step.end));
        json.put("until_s", Time.toSeconds(until));
        json.put("targets", List.copyOf(step.names()));
        json.put("target_count", step.targets());
        harm.addTo(json);
        json.put("fewest_up", fewestUp);
        json.put("ops_per_s", operationsPerSecond);
        json.put("worst", worst);
        return json;
    }
}
