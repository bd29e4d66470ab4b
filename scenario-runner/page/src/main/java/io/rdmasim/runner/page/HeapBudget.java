package io.rdmasim.runner.page;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.fabric.Topology;
import java.util.Optional;

/** How much of a run its views may hold in memory, so that drawing or explaining it never exhausts the heap. */
public final class HeapBudget {
    /**
     * The heap allowed for each event. In a run full of failures one takes under 700 bytes, with its share of the
     * indexes and the chains of causes.
     */
    private static final long BYTES_PER_EXPLAINED_EVENT = 1500;

    private static final long BYTES_PER_EVENT = 100;

    private HeapBudget() {}

    /** Returns how many events may be kept while a run goes on. They then take about a fiftieth of the heap. */
    static long eventsBesideModel() {
        return Runtime.getRuntime().maxMemory() / (50 * BYTES_PER_EVENT);
    }

    /** Returns how many events fit the heap. An explanation holds all of a run's events at once. */
    static long explainableEvents() {
        return Runtime.getRuntime().maxMemory() / BYTES_PER_EXPLAINED_EVENT;
    }

    /** Reads a run into an explainer. The result is empty if its events do not fit the heap. */
    public static Optional<Explainer> load(Timeline events, Topology topology) {
        Explainer explainer = new Explainer(topology);
        long room = explainableEvents();
        for (Event event = events.next(); event != null; event = events.next()) {
            if (Explainer.keeps(event) && --room < 0) {
                return Optional.empty();
            }
            explainer.accept(event);
        }
        return Optional.of(explainer);
    }
}
