package io.rdmasim.formats.run;

import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A run's events, read one at a time in the order of time. */
public interface Timeline extends AutoCloseable {
    /** Null after the last. */
    @Nullable
    Occurrence next();

    default void forEach(Consumer<Occurrence> taker) {
        for (Occurrence event = next(); event != null; event = next()) {
            taker.accept(event);
        }
    }

    @Override
    void close();
}
