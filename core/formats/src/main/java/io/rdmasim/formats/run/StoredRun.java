package io.rdmasim.formats.run;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A run as a folder, a broker's topics or an exported file holds it. */
public interface StoredRun extends AutoCloseable {
    /** The result of a finished run. Each finding has the form that {@code summary.json} gives it. */
    record Ending(String digest, Map<String, Number> metrics, List<JsonNode> findings) {}

    String id();

    /**
     * Returns the scenario, for reading only. The user's apps are not loaded, and for a run of another model version it
     * has no programs or faults.
     */
    ScenarioFile file();

    int modelVersion();

    /** Returns warnings about what is missing from the record. */
    default List<String> warnings() {
        return List.of();
    }

    /** Returns why this release cannot execute the run again. The result is empty if it can. */
    default Optional<String> whyNotRepeatable() {
        return ModelVersions.mismatch(modelVersion())
                .or(() -> Optional.of("the run followed an outside subnet manager, so it cannot be executed again")
                        .filter(unused -> file().scenario().hasExternalManager()));
    }

    /** Returns the scenario with the user's apps loaded. {@code classes} may be left uncalled if it has none. */
    ScenarioFile executable(Supplier<AppClasses> classes);

    /** The executables, libraries and other files that its real programs used. */
    List<FileChecksum> checksums();

    Timeline events();

    /** Explains the failures that these nodes saw. */
    default Explanation explain(IntPredicate nodes) {
        return explainEvents(event -> nodes.test(event.node()));
    }

    /** Explains the failures that the chosen events show. */
    default Explanation explainEvents(Predicate<Event> chosen) {
        Explainer explainer = new Explainer(file().scenario().topology());
        try (Timeline events = events()) {
            events.forEach(explainer);
        }
        return explainer.explainEvents(chosen);
    }

    /** Returns the run's result, which is empty if the run did not finish. */
    Optional<Ending> ending();

    /** The failure of an app that ended the run, if one did. It may take reading all the events. */
    default Optional<AppEvent.Failed> appFailure() {
        if (ending().isPresent()) {
            return Optional.empty();
        }
        try (Timeline events = events()) {
            return Stream.generate(events::next)
                    .takeWhile(Objects::nonNull)
                    .filter(AppEvent.Failed.class::isInstance)
                    .map(AppEvent.Failed.class::cast)
                    .findFirst();
        }
    }

    /** Writes the run's series in the form of {@code series.csv}, as far as they are on record. */
    void writeSeries(Writer out) throws IOException;

    /** Returns the recorded packets. A run's folder has none. */
    Optional<RecordedTraffic> traffic();

    @Override
    void close();
}
