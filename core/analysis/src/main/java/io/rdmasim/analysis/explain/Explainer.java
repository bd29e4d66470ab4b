package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** Takes a run's events, and finds its failures and their causes. */
public final class Explainer implements Consumer<Event> {
    private static final List<Rule> RULES = List.of(
            new ReportedErrors(),
            new ConnectionsDown(),
            new AppErrors(),
            new UndeliveredMessages(),
            new RivalMasters(),
            new KnownPatterns(),
            new UnfinishedWork(),
            CollectiveCauses::reportStalls,
            new SlowConnects(),
            new SlowTransfers());

    private final Topology topology;
    private final List<Event> events = new ArrayList<>();

    public Explainer(Topology topology) {
        this.topology = topology;
    }

    /** Tells whether an explanation needs this event. It needs neither traced events nor lines of text. */
    public static boolean keeps(Event event) {
        return event.type().isNotable() && !(event instanceof TextEvent);
    }

    @Override
    public void accept(Event event) {
        if (keeps(event)) {
            events.add(event);
        }
    }

    /** Returns the events that have been kept, in timeline order. */
    public List<Event> events() {
        return Collections.unmodifiableList(events);
    }

    /** Explains the failures that {@code nodes} saw. Their causes may lie on any node. */
    public Explanation explain(IntPredicate nodes) {
        return explainEvents(event -> nodes.test(event.node()));
    }

    /** Explains the failures that the chosen events show. */
    public Explanation explainEvents(Predicate<Event> chosen) {
        Inquiry inquiry = Inquiry.of(topology, events);
        List<Failure> failures = new ArrayList<>();
        for (Rule rule : RULES) {
            rule.apply(inquiry, (symptom, detail, seen, cause) -> {
                if (chosen.test(seen)) {
                    failures.add(
                            new Failure(symptom, detail, seen, inquiry.history().name(seen), cause.get()));
                }
            });
        }
        return new Explanation(failures);
    }
}
