package io.rdmasim.analysis.evidence;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A diagnosis as text and as JSON. */
public final class DiagnosisReport {
    private static final int BRIEF_CONNECTIONS = 4;
    private static final int BRIEF_EXAMPLES = 1;

    private DiagnosisReport() {}

    /** Returns the report's lines. Unless {@code all} is set, it has one example of each problem and a few connections. */
    public static List<String> lines(Diagnosis diagnosis, boolean all) {
        List<String> lines = new ArrayList<>(List.of(headline(diagnosis)));
        int number = 0;
        for (Diagnosis.Group group : diagnosis.groups()) {
            number++;
            lines.add("");
            lines.add("%s. %s (%s)"
                    .formatted(
                            number,
                            group.problem().summary(),
                            Words.counted(
                                    group.count(), group.problem().severity().noun())));
            long given = 0;
            for (Occurrence example : group.examples().stream()
                    .limit(all ? Long.MAX_VALUE : BRIEF_EXAMPLES)
                    .toList()) {
                given += example.count();
                Place place = example.place();
                lines.add("   - " + place
                        + (place.nanos() == Place.NO_TIME ? "" : ", at " + Words.time(place.nanos()) + " s")
                        + (place.node().isEmpty() ? "" : ", " + place.node()));
                example.statements()
                        .forEach(statement -> lines.add(
                                "     %-11s%s".formatted(statement.basis().label() + ":", statement.text())));
            }
            if (given < group.count()) {
                lines.add("   " + more(group.count() - given, all));
            }
            group.problem().scenario().ifPresent(scenario -> lines.add("   behaves alike: " + scenario));
        }
        addConnections(diagnosis, all, lines);
        addSection("The file holds", diagnosis.remarks(Statement.Basis.SHOWN), lines);
        addSection("It cannot show", diagnosis.remarks(Statement.Basis.NOT_SHOWN), lines);
        return lines;
    }

    public static Map<String, Object> json(Diagnosis diagnosis) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("failures", diagnosis.count(Problem.Severity.FAILURE));
        json.put("delays", diagnosis.count(Problem.Severity.DELAY));
        json.put("open_questions", diagnosis.count(Problem.Severity.OPEN));
        json.put(
                "causes", diagnosis.groups().stream().map(DiagnosisReport::json).toList());
        json.put("connection_count", diagnosis.connectionCount());
        json.put(
                "connections",
                diagnosis.connections().stream().map(DiagnosisReport::json).toList());
        json.put("contents", diagnosis.remarks(Statement.Basis.SHOWN));
        json.put("not_shown", diagnosis.remarks(Statement.Basis.NOT_SHOWN));
        return json;
    }

    private static Map<String, Object> json(Diagnosis.Connection connection) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("ends", connection.ends());
        json.put("packet", connection.firstPacket());
        json.put("details", connection.details());
        return json;
    }

    private static Map<String, Object> json(Diagnosis.Group group) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("kind", group.problem().kind());
        json.put("severity", group.problem().severity().name().toLowerCase(Locale.ROOT));
        json.put("summary", group.problem().summary());
        json.put("count", group.count());
        group.problem().scenario().ifPresent(scenario -> json.put("scenario", scenario));
        json.put(
                "examples", group.examples().stream().map(DiagnosisReport::json).toList());
        return json;
    }

    private static Map<String, Object> json(Occurrence example) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put(example.place().unit(), example.place().number());
        if (example.place().nanos() != Place.NO_TIME) {
            json.put("time_ns", example.place().nanos());
        }
        json.put("node", example.place().node());
        for (Statement.Basis basis : Statement.Basis.values()) {
            json.put(
                    basis.name().toLowerCase(Locale.ROOT),
                    example.statements().stream()
                            .filter(statement -> statement.basis() == basis)
                            .map(Statement::text)
                            .toList());
        }
        return json;
    }

    private static String headline(Diagnosis diagnosis) {
        String counts = Stream.of(Problem.Severity.values())
                .filter(severity -> diagnosis.count(severity) > 0)
                .map(severity -> Words.counted(diagnosis.count(severity), severity.noun()))
                .collect(Collectors.joining(", "));
        return counts.isEmpty() ? "no failures are shown" : counts;
    }

    private static void addConnections(Diagnosis diagnosis, boolean all, List<String> lines) {
        List<Diagnosis.Connection> listed = diagnosis.connections().stream()
                .limit(all ? Long.MAX_VALUE : BRIEF_CONNECTIONS)
                .toList();
        if (!listed.isEmpty()) {
            lines.addAll(List.of("", Words.counted(diagnosis.connectionCount(), "connection")));
        }
        for (Diagnosis.Connection connection : listed) {
            lines.add("   - %s, from packet %s".formatted(connection.ends(), connection.firstPacket()));
            connection.details().forEach(detail -> lines.add("     " + detail));
        }
        if (listed.size() < diagnosis.connectionCount()) {
            lines.add("   " + more(diagnosis.connectionCount() - listed.size(), all));
        }
    }

    private static void addSection(String heading, List<String> items, List<String> lines) {
        if (!items.isEmpty()) {
            lines.addAll(List.of("", heading));
            items.forEach(item -> lines.add("   - " + item));
        }
    }

    private static String more(long count, boolean all) {
        return "and " + Words.number(count) + " more; " + (all ? "'events' lists everything" : "see --all");
    }
}
