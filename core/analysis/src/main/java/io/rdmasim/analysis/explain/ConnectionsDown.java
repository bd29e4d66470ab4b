package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The connections that an app wanted and did not have at the end of the run. */
final class ConnectionsDown implements Rule {
    /**
     * Identifies one of an app's connections. It names the machine, because the connection may come back on another
     * adapter.
     */
    private record Slot(int machine, long app, long connection) {}

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        Map<Slot, List<ConnectionEvent.Ended>> down = new LinkedHashMap<>();
        inquiry.history().all(ConnectionEvent.class).forEach(event -> {
            Slot slot = new Slot(inquiry.topology().leaderOf(event.node()), event.app(), event.connection());
            if (event instanceof ConnectionEvent.Ended ended) {
                down.computeIfAbsent(slot, unused -> new ArrayList<>(2)).add(ended);
            } else {
                down.remove(slot);
            }
        });
        for (List<ConnectionEvent.Ended> endings : down.values()) {
            ConnectionEvent.Ended last = endings.get(endings.size() - 1);
            boolean gaveUp = inquiry.topology().siblings(last.node()).stream()
                    .flatMap(adapter ->
                            inquiry
                                    .history()
                                    .of(AppEvent.ErrorCounted.class, adapter.id(), last.time(), last.time())
                                    .stream())
                    .anyMatch(error -> error.app() == last.app());
            failures.report(
                    Symptom.UNRECOVERED, gaveUp ? "given up" : "", last, () -> explain(inquiry, endings, gaveUp));
        }
    }

    /**
     * Explains a connection that stayed down by the cause of its last attempt. If the original loss had another cause,
     * that is named too.
     */
    private static Cause explain(Inquiry inquiry, List<ConnectionEvent.Ended> endings, boolean gaveUp) {
        ConnectionEvent.Ended first = endings.get(0);
        ConnectionEvent.Ended last = endings.get(endings.size() - 1);
        Cause cause = inquiry.tracer().follow(last);
        Root origin = inquiry.tracer().follow(first).root();
        long attempts =
                History.only(ConnectionEvent.Failed.class, endings.stream()).count();
        return cause.ledTo(
                "unrecovered",
                () -> "connection %s of %s stayed down from %s%s; its app %s"
                        .formatted(
                                last.connection(),
                                inquiry.history().name(last),
                                Quantities.at(first.time()),
                                origin.equals(cause.root()) ? "" : ", at first by " + origin.title(),
                                gaveUp
                                        ? "gave up after " + Words.counted(attempts, "failed attempt")
                                        : "had not got it back"));
    }
}
