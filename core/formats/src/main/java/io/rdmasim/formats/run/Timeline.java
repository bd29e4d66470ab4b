package io.rdmasim.formats.run;

import io.rdmasim.sim.event.Event;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A run's events, read one at a time in the order of time. */
public interface Timeline extends AutoCloseable {
    /** Returns the next event, or null at the end. */
    @Nullable
    Event next();

    default void forEach(Consumer<Event> consumer) {
        for (Event event = next(); event != null; event = next()) {
            consumer.accept(event);
        }
    }

    @Override
    void close();
}
