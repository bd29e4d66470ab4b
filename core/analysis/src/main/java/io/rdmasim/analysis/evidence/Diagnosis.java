package io.rdmasim.analysis.evidence;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** All that was learnt from one file. It counts everything, but keeps only a bounded number of examples. */
public final class Diagnosis {
    private static final int MAX_EXAMPLES = 100;
    private static final int MAX_CONNECTIONS = 1000;
    private static final int MAX_REMARKS = 200;

    /** A connection in a capture: its two ends, the packet with which it first appears, and what it did. */
    public record Connection(String ends, long firstPacket, List<String> details) {}

    /** The occurrences of one problem. */
    public static final class Group {
        private final Problem problem;
        private final List<Occurrence> examples = new ArrayList<>();
        private long count;

        private Group(Problem problem) {
            this.problem = problem;
        }

        public Problem problem() {
            return problem;
        }

        public long count() {
            return count;
        }

        /** Returns the occurrences that cost the most time, and among equals the earliest. */
        public List<Occurrence> examples() {
            trim();
            return List.copyOf(examples);
        }

        private void trim() {
            examples.sort(Comparator.comparingLong(Occurrence::waitNanos)
                    .reversed()
                    .thenComparingLong(example -> example.place().number()));
            examples.subList(Math.min(MAX_EXAMPLES, examples.size()), examples.size())
                    .clear();
        }
    }

    private final Map<Problem, Group> groups = new EnumMap<>(Problem.class);
    private final Set<Statement> remarks = new LinkedHashSet<>();
    private final NavigableMap<Long, Connection> connections = new TreeMap<>();
    private long connectionCount;

    public void add(Occurrence occurrence) {
        Group group = groups.computeIfAbsent(occurrence.problem(), Group::new);
        group.count += occurrence.count();
        group.examples.add(occurrence);
        if (group.examples.size() > 2 * MAX_EXAMPLES) {
            group.trim();
        }
    }

    public void add(Connection connection) {
        connectionCount++;
        connections.put(connection.firstPacket(), connection);
        if (connections.size() > MAX_CONNECTIONS) {
            connections.pollLastEntry();
        }
    }

    /** Adds a fact about the file as a whole. */
    public void shown(String text) {
        if (remarks.size() < MAX_REMARKS) {
            remarks.add(new Statement(Statement.Basis.SHOWN, text));
        }
    }

    /** Adds something that the file as a whole cannot tell. */
    public void notShown(String text) {
        remarks.add(new Statement(Statement.Basis.NOT_SHOWN, text));
    }

    /** Returns the problems: the most severe first, and then the most frequent. */
    public List<Group> groups() {
        return groups.values().stream()
                .sorted(Comparator.comparing((Group group) -> group.problem.severity())
                        .thenComparingLong(group -> -group.count))
                .toList();
    }

    public long count(Problem.Severity severity) {
        return groups.values().stream()
                .filter(group -> group.problem.severity() == severity)
                .mapToLong(Group::count)
                .sum();
    }

    public List<String> remarks(Statement.Basis basis) {
        return remarks.stream()
                .filter(remark -> remark.basis() == basis)
                .map(Statement::text)
                .toList();
    }

    /** Returns the earliest connections. There may have been more: see {@link #connectionCount}. */
    public List<Connection> connections() {
        return List.copyOf(connections.values());
    }

    public long connectionCount() {
        return connectionCount;
    }
}
