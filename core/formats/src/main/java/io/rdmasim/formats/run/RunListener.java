package io.rdmasim.formats.run;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Samples;
import java.util.function.Consumer;

/** Follows a run from outside, however it is executed. */
public interface RunListener {
    /** Receives each observation, in timeline order. */
    void observed(Observation observation);

    /** Reports that every event before this time has run. */
    void reached(long time);

    /** Receives a shard's samples. They come in no particular order, and all have come when the run ends. */
    default void sampled(Samples samples) {}

    /** Returns a listener that takes only the events. */
    static RunListener of(Consumer<Event> consumer) {
        return new RunListener() {
            @Override
            public void observed(Observation observation) {
                if (observation instanceof Event event) {
                    consumer.accept(event);
                }
            }

            @Override
            public void reached(long time) {}
        };
    }

    /** Returns a listener that also passes the events to another consumer. */
    default RunListener and(Consumer<Event> consumer) {
        RunListener first = this;
        RunListener second = of(consumer);
        return new RunListener() {
            @Override
            public void observed(Observation observation) {
                first.observed(observation);
                second.observed(observation);
            }

            @Override
            public void sampled(Samples samples) {
                first.sampled(samples);
            }

            @Override
            public void reached(long time) {
                first.reached(time);
            }
        };
    }
}
