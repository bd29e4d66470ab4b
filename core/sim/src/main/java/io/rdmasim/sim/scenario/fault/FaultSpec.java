package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** An entry of {@code faults}, as it is written. */
public record FaultSpec(
        @Key(name = "do", doc = "The kind of fault.") FaultKind kind,

        @Key(unit = Unit.LABEL, absent = "none", doc = "A name by which `--set` can address this fault.")
        Optional<String> name,

        @Key(
                fallback = "0",
                unit = Unit.TIME,
                doc = "When the fault begins. A time after the end of the run is an error, or only a warning if"
                        + " `--set` changed `duration`.")
        long at,

        @Key(
                unit = Unit.TIME,
                min = 1,
                absent = "no repetition",
                doc = "The time from the start of one repetition to the next. Without `times`, the fault repeats to"
                        + " the end of the run.")
        OptionalLong every,

        @Key(
                min = 0,
                max = MAX_BATCHES,
                absent = "once, or see `every`",
                doc = "How often the fault happens. `0` switches it off.")
        OptionalInt times) {
    /** The most batches that one fault may have over all its repetitions. */
    public static final int MAX_BATCHES = 100_000;
}
