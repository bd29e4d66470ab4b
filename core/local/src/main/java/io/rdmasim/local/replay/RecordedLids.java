package io.rdmasim.local.replay;

import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.Observation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntPredicate;

/** Merges into a partial replay the recorded {@code port.lid} events of the other nodes, without which peers have no names. */
final class RecordedLids implements RunListener {
    private final Deque<Event> pending = new ArrayDeque<>();
    private final RunListener listener;

    RecordedLids(StoredRun run, IntPredicate executed, long until, RunListener listener) {
        this.listener = listener;
        try (Timeline events = run.events()) {
            for (Event event = events.next(); event != null && event.time() < until; event = events.next()) {
                if (event instanceof FabricEvent.LidAssigned && !executed.test(event.node())) {
                    pending.add(event);
                }
            }
        }
    }

    @Override
    public void observed(Observation observation) {
        while (!pending.isEmpty() && Observation.TIMELINE.compare(pending.element(), observation) < 0) {
            listener.observed(pending.remove());
        }
        listener.observed(observation);
    }

    @Override
    public void reached(long time) {
        listener.reached(time);
    }
}
