package io.rdmasim.analysis.series;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which steps of a run's faults hurt, and which hosts.
 *
 * @param steps in the order of time
 * @param worstHosts the worst first
 */
public record Effects(List<StepEffect> steps, List<Host> worstHosts) {
    /** How many steps the JSON lists. Of more, it has the worst. */
    private static final int MOST_LISTED = 1000;

    /** A machine, by its name and its first adapter, and what went wrong for its apps. */
    public record Host(String name, int node, Harm harm) {
        private Map<String, @Nullable Object> json() {
            Map<String, @Nullable Object> json = new LinkedHashMap<>();
            json.put("host", name);
            json.put("node", node);
            harm.addTo(json);
            return json;
        }
    }

    /** Returns the worst step of each fault that has several and did any harm, the worst of them first. */
    public List<StepEffect> worstSteps() {
        Set<Integer> faults = new HashSet<>();
        return steps.stream()
                .filter(effect -> effect.of() > 1 && !effect.harm().isNone())
                .sorted(StepEffect.WORST_FIRST)
                .filter(effect -> faults.add(effect.step().fault))
                .toList();
    }

    public Map<String, Object> json() {
        Set<Step> worst = worstSteps().stream().map(StepEffect::step).collect(Collectors.toSet());
        Set<Step> listed = steps.stream()
                .sorted(StepEffect.WORST_FIRST)
                .limit(MOST_LISTED)
                .map(StepEffect::step)
                .collect(Collectors.toSet());
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("step_count", steps.size());
        json.put(
                "steps",
                steps.stream()
                        .filter(effect -> listed.contains(effect.step()))
                        .map(effect -> effect.json(worst.contains(effect.step())))
                        .toList());
        json.put("worst_hosts", worstHosts.stream().map(Host::json).toList());
        return json;
    }
}
