package io.rdmasim.sim.rig;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.Ends;
import io.rdmasim.sim.observe.Tally;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Stream;

/** What the model has measured in a run, by the names that users see. */
public record Result(NavigableMap<String, Number> metrics, Tally tally) {
    public long count(String metric) {
        return value(metric).longValue();
    }

    public double measure(String metric) {
        return value(metric).doubleValue();
    }

    /** The evidence of corrupt data and of leaks, and each end of a connection that sends to another QP than its peer's. */
    public List<Object> defects() {
        Ends pairs = new Ends(tally.ends());
        return Stream.<Object>concat(
                        tally.evidence().stream()
                                .filter(event -> event instanceof EvidenceEvent.DataCorrupt
                                        || event instanceof EvidenceEvent.RequestsLeaked
                                        || event instanceof EvidenceEvent.IdKept),
                        tally.ends().stream().filter(pairs::isMismatched))
                .toList();
    }

    private Number value(String metric) {
        return requireNonNull(metrics.get(metric), metric);
    }
}
