package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Source;
import java.util.OptionalLong;

/** The key {@code for}, which a fault has if it can end. */
public record Lasting(
        @Key(
                name = "for",
                unit = Unit.TIME,
                absent = "to the end of the run",
                doc = "How long the fault lasts. An immediate restart is `for: 0s`.")
        OptionalLong time) {

    static void warnIfNeverRestarted(Source source) {
        if (!source.gives("for")) {
            source.warn("", "without 'for' what it stops stays down to the end; 'for: 0s' starts it again at once");
        }
    }
}
