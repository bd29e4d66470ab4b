package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.IbCmEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Failures, grouped by their root causes. */
public final class Explanation {
    /** Attempts that fail within this time of each other belong to one burst. */
    private static final long BURST = 20 * Time.MILLISECOND;

    /** The failures that have one root, the worst symptom first and then by time. */
    public static final class Group {
        private final Root root;
        private final List<Failure> failures;
        private @Nullable Collection<Failure> distinctChains;

        private Group(Root root, List<Failure> failures) {
            this.root = root;
            this.failures = failures;
        }

        public Root root() {
            return root;
        }

        public List<Failure> failures() {
            return failures;
        }

        public long count(Symptom symptom) {
            return failures.stream()
                    .filter(failure -> failure.symptom() == symptom)
                    .count();
        }

        /**
         * Returns the first failure for each distinct set of mechanisms. A failure is left out if an earlier example's
         * chain has all its mechanisms.
         */
        public List<Failure> examples() {
            Map<Set<String>, Failure> ways = new LinkedHashMap<>();
            for (Failure failure : distinctChains()) {
                Set<String> way = failure.cause()
                        .chain()
                        .map(Cause::mechanism)
                        .filter(name -> !name.equals(
                                EventType.of(IbCmEvent.RejSent.class).name()))
                        .collect(Collectors.toSet());
                if (ways.keySet().stream().noneMatch(known -> known.containsAll(way))) {
                    ways.put(way, failure);
                }
            }
            return List.copyOf(ways.values());
        }

        /** Returns the first failure for each sequence of mechanisms. A storm has many failures, but few such sequences. */
        private Collection<Failure> distinctChains() {
            if (distinctChains == null) {
                Map<List<String>, Failure> firsts = new LinkedHashMap<>();
                for (Failure failure : failures) {
                    List<String> mechanisms = new ArrayList<>();
                    for (Cause link = failure.cause(); link != null; link = link.next()) {
                        mechanisms.add(link.mechanism());
                    }
                    firsts.putIfAbsent(mechanisms, failure);
                }
                distinctChains = firsts.values();
            }
            return distinctChains;
        }

        /** Returns the mechanisms that occur in the chains of this group's failures. */
        public SortedSet<String> mechanisms() {
            return distinctChains().stream()
                    .flatMap(failure -> failure.cause().chain())
                    .map(Cause::mechanism)
                    .collect(Collectors.toCollection(TreeSet::new));
        }

        public List<String> remedies() {
            return Stream.concat(
                            examples().stream()
                                    .flatMap(failure -> failure.cause().chain())
                                    .map(Cause::remedy),
                            Stream.of(lockstep()))
                    .filter(remedy -> !remedy.isEmpty())
                    .distinct()
                    .toList();
        }

        /**
         * Returns the advice to add jitter if many attempts failed in a few short bursts that lie far apart. Otherwise
         * it returns an empty string.
         */
        private String lockstep() {
            long[] times = failures.stream()
                    .filter(failure -> failure.symptom() == Symptom.FAILED_ATTEMPT)
                    .mapToLong(Failure::time)
                    .toArray();
            long bursts = 0;
            long last = -Time.SECOND;
            for (long time : times) {
                if (time - last > BURST) {
                    bursts++;
                    last = time;
                }
            }
            return bursts >= 3
                            && times.length >= 10 * bursts
                            && times[times.length - 1] - times[0] >= 10 * bursts * BURST
                    ? "back off with jitter: the %s attempts failed in step, in %s bursts"
                            .formatted(Words.number(times.length), bursts)
                    : "";
        }
    }

    private final List<Group> groups;

    public Explanation(List<Failure> failures) {
        Map<Root, List<Failure>> byRoot = new LinkedHashMap<>();
        failures.stream()
                .sorted(Comparator.comparing(Failure::symptom).thenComparingLong(Failure::time))
                .forEach(failure -> byRoot.computeIfAbsent(failure.cause().root(), unused -> new ArrayList<>())
                        .add(failure));
        Comparator<Group> worstFirst = Stream.of(Symptom.values())
                .map(symptom -> Comparator.<Group>comparingLong(group -> -group.count(symptom)))
                .reduce(Comparator::thenComparing)
                .orElseThrow();
        groups = byRoot.entrySet().stream()
                .map(entry -> new Group(entry.getKey(), entry.getValue()))
                .sorted(worstFirst)
                .toList();
    }

    /** Returns the groups, the worst first. */
    public List<Group> groups() {
        return groups;
    }

    public long failures() {
        return groups.stream().mapToLong(group -> group.failures.size()).sum();
    }
}
