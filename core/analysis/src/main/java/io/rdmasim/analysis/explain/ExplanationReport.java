package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Explanation.Group;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An explanation as text and as JSON. */
public final class ExplanationReport {
    private static final int SCREEN = 40;

    private ExplanationReport() {}

    /**
     * Returns the explanation as lines of text. Unless {@code all} is set, they fit one screen: the worst groups come
     * first, and then more examples while there is room.
     */
    public static List<String> lines(Explanation explanation, boolean all) {
        List<Group> groups = explanation.groups();
        if (groups.isEmpty()) {
            return List.of("no failures");
        }
        int room = all ? Integer.MAX_VALUE : SCREEN - 3;
        List<List<Failure>> examples = groups.stream().map(Group::examples).toList();
        List<List<String>> blocks = new ArrayList<>();
        List<List<String>> remedies = new ArrayList<>();
        for (Group group : groups) {
            List<String> block = new ArrayList<>(List.of(
                    "",
                    (blocks.size() + 1) + ". " + group.root().title() + "; " + extent(group),
                    "   " + counts(group)));
            block.addAll(chain(examples.get(blocks.size()).get(0)));
            List<String> advice = group.remedies().stream()
                    .map(remedy -> "   remedy: " + remedy)
                    .toList();
            if (!blocks.isEmpty() && block.size() + advice.size() > room) {
                break;
            }
            room -= block.size() + advice.size();
            blocks.add(block);
            remedies.add(advice);
        }
        int omitted = groups.size() - blocks.size();
        List<String> lines = new ArrayList<>(List.of(
                Words.counted(explanation.failures(), "failure") + ", " + Words.counted(groups.size(), "root cause")));
        for (int index = 0; index < blocks.size(); index++) {
            lines.addAll(blocks.get(index));
            for (Failure example : examples.get(index).stream()
                    .skip(1)
                    .limit(all ? Long.MAX_VALUE : 1)
                    .toList()) {
                List<String> more = chain(example);
                if (more.size() <= room) {
                    room -= more.size();
                    lines.addAll(more);
                }
            }
            lines.addAll(remedies.get(index));
        }
        if (omitted > 0) {
            lines.addAll(List.of("", "and " + omitted + " more; --all shows them"));
        }
        return lines;
    }

    public static Map<String, Object> json(Explanation explanation) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("failures", explanation.failures());
        json.put(
                "causes",
                explanation.groups().stream().map(ExplanationReport::json).toList());
        return json;
    }

    private static Map<String, Object> json(Group group) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("kind", group.root().kind());
        if (group.root().fault() >= 0) {
            json.put("fault", group.root().fault());
        }
        if (!group.root().step().isEmpty()) {
            json.put("step", group.root().step());
        }
        json.put("summary", group.root().title());
        json.put("count", group.failures().size());
        json.put(
                "symptoms",
                group.failures().stream()
                        .collect(Collectors.groupingBy(
                                failure -> failure.symptom().toString(), LinkedHashMap::new, Collectors.counting())));
        json.put("mechanisms", group.mechanisms());
        json.put("remedies", group.remedies());
        json.put(
                "examples",
                group.examples().stream().map(ExplanationReport::json).toList());
        return json;
    }

    private static Map<String, Object> json(Failure failure) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("time_ns", failure.time() / Time.NANOSECOND);
        json.put("node", failure.node());
        json.put("symptom", failure.symptom().toString());
        json.put("detail", failure.detail());
        json.put(
                "chain",
                failure.cause().chain().map(cause -> cause.words().get()).toList());
        return json;
    }

    private static String extent(Group group) {
        LongSummaryStatistics times =
                group.failures().stream().mapToLong(Failure::time).summaryStatistics();
        List<String> nodes =
                group.failures().stream().map(Failure::node).distinct().toList();
        return "seen on %s, %s"
                .formatted(
                        nodes.size() <= 2 ? String.join(" and ", nodes) : Words.number(nodes.size()) + " hosts",
                        Quantities.at(times.getMin()).equals(Quantities.at(times.getMax()))
                                ? "at " + Quantities.at(times.getMin())
                                : "from " + Quantities.at(times.getMin()) + " to " + Quantities.at(times.getMax()));
    }

    private static String counts(Group group) {
        return Stream.of(Symptom.values())
                .filter(symptom -> group.count(symptom) > 0)
                .map(symptom -> symptom.plural() + ": " + Words.number(group.count(symptom)))
                .collect(Collectors.joining(", "));
    }

    private static List<String> chain(Failure failure) {
        List<String> lines = new ArrayList<>();
        failure.cause()
                .chain()
                .forEach(cause -> lines.add((lines.isEmpty() ? "   - " : "     because ")
                        + cause.words().get()));
        return lines;
    }
}
