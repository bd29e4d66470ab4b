package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a run's events, and finds its failures and their causes. It goes by names, so it reads any model's record. */
public final class Explainer implements Consumer<Occurrence> {
    /** One wanted connection of one app. */
    private record Slot(int node, long app, long connection) {}

    private record Spell(int node, long qpn, long from) {
        static Spell of(Occurrence stuck) {
            return new Spell(stuck.node(), stuck.get("qpn"), stuck.time() - stuck.get("waited"));
        }
    }

    private final Topology topology;
    private final List<Occurrence> events = new ArrayList<>();

    public Explainer(Topology topology) {
        this.topology = topology;
    }

    @Override
    public void accept(Occurrence event) {
        if (event.type().isNotable() && event.text().isEmpty()) {
            events.add(event);
        }
    }

    /** {@code nodes} chooses whose failures are wanted; causes are followed wherever they lead. */
    public Explanation explain(IntPredicate nodes) {
        History history = new History(topology, events);
        Inquiry inquiry = new Inquiry(history, topology, events);
        Set<Spell> givenUp = events.stream()
                .filter(event -> event.is("rc.retries_spent"))
                .map(Spell::of)
                .collect(Collectors.toSet());
        Map<Slot, List<Occurrence>> down = new LinkedHashMap<>();
        List<Failure> failures = new ArrayList<>();
        for (Occurrence event : events) {
            Symptom symptom = symptomOf(event);
            // A stall that ends in an error counts as that error.
            if (symptom != null
                    && nodes.test(event.node())
                    && !(symptom == Symptom.STALL && givenUp.contains(Spell.of(event)))) {
                failures.add(new Failure(
                        symptom, detailOf(event), event.time(), history.name(event), inquiry.follow(event)));
            }
            if (event.type().name().startsWith("connection.") && nodes.test(event.node())) {
                Slot slot = new Slot(event.node(), event.get("app"), event.get("connection"));
                if (symptom == null) {
                    down.remove(slot);
                } else {
                    down.computeIfAbsent(slot, unused -> new ArrayList<>(2)).add(event);
                }
            }
        }
        down.values().forEach(endings -> failures.add(unrecovered(history, inquiry, endings)));
        return new Explanation(failures);
    }

    /** It goes to the cause of its last attempt. That of the loss may be another, and is then named too. */
    private static Failure unrecovered(History history, Inquiry inquiry, List<Occurrence> endings) {
        Occurrence first = endings.get(0);
        Occurrence last = endings.get(endings.size() - 1);
        Cause cause = inquiry.follow(last);
        Root origin = inquiry.follow(first).root();
        boolean gaveUp = history.of("app.error", last.node(), last.time(), last.time()).stream()
                .anyMatch(error -> error.get("app") == last.get("app"));
        return new Failure(
                Symptom.UNRECOVERED,
                gaveUp ? "given up" : "",
                last.time(),
                history.name(last),
                cause.led(
                        "unrecovered",
                        () -> "connection %s of %s stayed down from %s%s; its app %s"
                                .formatted(
                                        last.get("connection"),
                                        history.name(last),
                                        Words.at(first.time()),
                                        origin.equals(cause.root()) ? "" : ", at first by " + origin.title(),
                                        gaveUp
                                                ? "gave up after "
                                                        + Words.counted(
                                                                endings.stream()
                                                                        .filter(ending ->
                                                                                ending.is("connection.failed"))
                                                                        .count(),
                                                                "failed attempt")
                                                : "had not got it back")));
    }

    private static @Nullable Symptom symptomOf(Occurrence event) {
        return switch (event.type().name()) {
            case "app.corrupt" -> Symptom.CORRUPTION;
            case "connection.lost" -> Symptom.LOST;
            case "wc.error", "cq.overrun" -> Symptom.COMPLETION_ERROR;
            case "rc.stall" -> Symptom.STALL;
            case "connection.failed" -> Symptom.FAILED_ATTEMPT;
            case "rdma_cm.error" -> Symptom.CM_ERROR;
            case "cm.timeout" -> Symptom.CM_TIMEOUT;
            case "cm.rej" -> Symptom.REJECT;
            default -> null;
        };
    }

    private static String detailOf(Occurrence event) {
        return switch (event.type().name()) {
            case "wc.error" -> event.label("status");
            case "rdma_cm.error" -> event.label("event");
            case "cm.timeout" -> event.label("state");
            case "cm.rej" -> "REJ " + event.get("reason");
            default -> event.label("why");
        };
    }
}
