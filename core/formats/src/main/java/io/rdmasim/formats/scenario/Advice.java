package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.scenario.Units;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects warnings about settings that are valid but will hardly do what was meant. */
final class Advice {
    /** This is a set because a setting may be read, and warned of, more than once. */
    private final Set<String> warnings = new LinkedHashSet<>();
    /** The shortest possible round trip between two hosts. */
    private final long roundTrip;

    Advice(Fabric fabric) {
        boolean severalSwitches = fabric.topology().switches().size() > 1;
        roundTrip = 4 * fabric.edgeLatency() + (severalSwitches ? 2 * fabric.switchLatency() : 0);
    }

    void warn(Setting setting, String cause) {
        warnings.add(setting.warning(cause));
    }

    void checkTimeout(Setting setting, long timeout) {
        if (timeout > 0 && timeout < roundTrip) {
            warn(
                    setting,
                    "%s is shorter than a round trip, which fabric.timing makes %s or more"
                            .formatted(Units.formatTime(timeout), Units.formatTime(roundTrip)));
        }
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }
}
