package io.rdmasim.local.search;

import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Failure.Symptom;
import java.util.List;
import java.util.Map;

/**
 * A failure and its root, without the hosts, the times and the place of the fault, which shrinking changes.
 *
 * @param root the kind of a root that is no fault, and else what the fault does
 */
public record FailureKind(Symptom symptom, String detail, String root) {
    private static final Map<String, Symptom> COUNTED = Map.of(
            "connections.unrecovered", Symptom.UNRECOVERED,
            "connections.lost", Symptom.LOST,
            "connections.failed", Symptom.FAILED_ATTEMPT,
            "cm.rej", Symptom.REJECT);

    /** Returns the kinds of failure that an explanation has, the worst first. */
    static List<FailureKind> allOf(Explanation explanation) {
        return explanation.groups().stream()
                .flatMap(group -> group.failures().stream()
                        .map(failure -> new FailureKind(
                                failure.symptom(),
                                failure.detail(),
                                group.root().fault() < 0
                                        ? group.root().kind()
                                        : group.root().summary())))
                .distinct()
                .toList();
    }

    boolean isCountedBy(String metric) {
        return COUNTED.get(metric) == symptom
                || switch (symptom) {
                    case COMPLETION_ERROR -> metric.equals("wc." + detail);
                    case REJECT -> metric.equals(detail.replace("REJ ", "cm.rej."));
                    case FINDING -> metric.equals("findings." + detail);
                    case APP_ERROR -> metric.matches("apps\\..*\\.errors");
                    default -> false;
                };
    }
}
