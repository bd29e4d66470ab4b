package io.rdmasim.runtime.recorded;

import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.proto.Amendment;
import io.rdmasim.runtime.rounds.Injection;
import io.rdmasim.sim.scenario.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The changes that live commands have made to a run's scenario. Applying them makes the run reproducible. */
final class Amendments {

    private final Map<String, Amendment> byCommand = new LinkedHashMap<>();

    void add(Amendment amendment) {
        byCommand.put(amendment.getCommandId(), amendment);
    }

    List<Injection> injections() {
        return byCommand.values().stream()
                .filter(answer -> !answer.hasEnd())
                .map(answer -> new Injection(
                        answer.hasFault()
                                ? Time.toSeconds(Yaml.parse(answer.getFault(), "fault")
                                        .get("at")
                                        .time())
                                : 0,
                        answer.getRefusal()))
                .toList();
    }

    ScenarioFile applyTo(ScenarioFile file) {
        List<String> faults = byCommand.values().stream()
                .filter(Amendment::hasFault)
                .map(Amendment::getFault)
                .toList();
        ScenarioFile withFaults = faults.isEmpty() ? file : file.withFaults(faults);
        OptionalLong end = byCommand.values().stream()
                .filter(Amendment::hasEnd)
                .mapToLong(Amendment::getEnd)
                .min();
        return end.isEmpty() ? withFaults : withFaults.with(List.of("duration=" + Units.formatTime(end.getAsLong())));
    }
}
