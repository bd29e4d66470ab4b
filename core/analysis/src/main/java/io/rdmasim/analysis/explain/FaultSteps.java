package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.FaultEvent.Begin;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Gives each repetition and batch of a fault a root of its own. A step is what one fault began at one instant. */
final class FaultSteps {
    /** The most targets that a root's title names. */
    private static final int MAX_NAMED = 3;

    private record Step(Root root, Set<Integer> targets) {}

    private final Map<Integer, NavigableMap<Long, Step>> byFault = new HashMap<>();

    FaultSteps(History history) {
        Map<Integer, Map<Long, List<Begin>>> begins = history.all(Begin.class)
                .collect(Collectors.groupingBy(
                        Begin::fault,
                        TreeMap::new,
                        Collectors.groupingBy(Begin::time, TreeMap::new, Collectors.toList())));
        begins.forEach((fault, steps) ->
                steps.forEach((time, targets) -> byFault.computeIfAbsent(fault, unused -> new TreeMap<>())
                        .put(
                                time,
                                new Step(
                                        Root.ofFault(
                                                targets.get(0),
                                                steps.size() == 1
                                                        ? ""
                                                        : names(history, targets) + " at " + Quantities.at(time)),
                                        targets.stream().map(Begin::node).collect(Collectors.toSet())))));
    }

    /** Returns the step that an event begins. The far end of a cable may record it a link's latency after the target. */
    Root of(FaultEvent event) {
        Map.Entry<Long, Step> step = stepsOf(event.fault()).floorEntry(event.time());
        return step == null ? Root.ofFault(event, "") : step.getValue().root;
    }

    /** Returns the step of a fault that last began on either end of a cable, or failing that on any node. */
    Optional<Root> on(int fault, int node, int farNode, long time) {
        Collection<Step> earlier =
                stepsOf(fault).headMap(time, true).descendingMap().values();
        return earlier.stream()
                .filter(step -> step.targets.contains(node) || step.targets.contains(farNode))
                .findFirst()
                .or(() -> earlier.stream().findFirst())
                .map(Step::root);
    }

    private NavigableMap<Long, Step> stepsOf(int fault) {
        return byFault.getOrDefault(fault, Collections.emptyNavigableMap());
    }

    private static String names(History history, List<Begin> targets) {
        List<String> names = targets.stream().map(history::name).distinct().toList();
        return names.size() <= MAX_NAMED
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, MAX_NAMED - 1)) + " and "
                        + Words.number(names.size() - MAX_NAMED + 1L) + " more";
    }
}
