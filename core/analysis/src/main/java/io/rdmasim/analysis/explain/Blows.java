package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What faults did to the nodes themselves, as the nodes recorded it. */
final class Blows {
    private final History history;
    private final Map<Integer, Root> roots = new HashMap<>();

    Blows(History history, List<Occurrence> events) {
        this.history = history;
        events.stream()
                .filter(event -> event.is("fault.begin"))
                .forEach(begin -> roots.putIfAbsent((int) begin.get("fault"), Root.ofFault(begin)));
    }

    /** For a packet that names the fault which hit it. */
    Cause named(Occurrence packet) {
        Root root = roots.get((int) packet.get("fault"));
        return root == null
                ? Cause.UNKNOWN
                : new Cause(root, root.summary(), () -> root.title() + " was acting there", "", null);
    }

    /** The first of these kinds to begin on a node between two times. */
    Optional<Occurrence> first(int node, long from, long until, String... kinds) {
        return history.of("fault.begin", node, from, until).stream()
                .filter(isAny(kinds))
                .findFirst();
    }

    Optional<Occurrence> last(int node, long until, String... kinds) {
        return history.last("fault.begin", node, until, isAny(kinds));
    }

    /** One that was in force at some time between the two. */
    Optional<Occurrence> during(int node, long from, long until, String... kinds) {
        return history.last("fault.begin", node, until, isAny(kinds).and(begin -> endOf(begin) >= from));
    }

    Cause causeOf(Occurrence begin) {
        Root root = Root.ofFault(begin);
        String what = switch (root.summary()) {
            case "restart" -> "the process on %s had exited";
            case "crash", "switch-down" -> "%s had lost power";
            case "pause" -> "the process on %s was frozen";
            case "device-remove" -> "the adapter of %s had been removed";
            case "addr-change" -> "the address of %s had moved";
            case "sm-restart" -> "the subnet manager on %s had exited";
            default -> "%s was struck";
        };
        Supplier<String> words = () -> "%s at %s%s, by %s"
                .formatted(
                        what.replace("%s", history.name(begin)),
                        Words.at(begin.time()),
                        endOf(begin) == Time.NEVER || endOf(begin) == begin.time()
                                ? ""
                                : " for " + Words.span(endOf(begin) - begin.time()),
                        root.title());
        return new Cause(root, root.summary(), words, "", null);
    }

    private long endOf(Occurrence begin) {
        return history.first("fault.end", begin.node(), begin.time(), end -> end.get("fault") == begin.get("fault"))
                .map(Occurrence::time)
                .orElse(Time.NEVER);
    }

    private static Predicate<Occurrence> isAny(String... kinds) {
        return begin -> List.of(kinds).contains(begin.label("do"));
    }
}
