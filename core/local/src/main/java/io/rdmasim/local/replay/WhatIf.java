package io.rdmasim.local.replay;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.scenario.Retuning;
import io.rdmasim.sim.scenario.Simulation;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A scenario whose settings change at a chosen time. Up to then it has to be the recorded run. */
public final class WhatIf {
    /** Where and when an app runs is laid down before the run. */
    private static final Pattern RETUNABLE =
            Pattern.compile("(?s)\\s*apps\\.[^.=]+\\.(?!(app|name|hosts|start)\\s*=).*");

    private final long from;
    private final ScenarioFile before;
    private final ScenarioFile after;

    /** {@code changes} are PATH=VALUE. */
    public WhatIf(ScenarioFile recorded, List<String> changes, long from) {
        this.from = from;
        after = recorded.with(changes);
        before = from == 0
                ? after
                : recorded.with(changes.stream()
                        .filter(RETUNABLE.asMatchPredicate().negate())
                        .toList());
        if (!after.scenario()
                .topology()
                .nodes()
                .equals(recorded.scenario().topology().nodes())) {
            throw new BadInputException("--set", "a replay cannot change the topology; run the scenario instead");
        }
        if (from >= after.scenario().duration()) {
            throw new BadInputException(
                    "--from",
                    "the run ends at " + Units.formatTime(after.scenario().duration()));
        }
    }

    public long from() {
        return from;
    }

    /** With every change. */
    public ScenarioFile after() {
        return after;
    }

    /** With the changes that are built in from the start, and must not matter before their time. */
    ScenarioFile before() {
        return before;
    }

    /** Returns how many running processes keep their settings until they are restarted. */
    int apply(Simulation simulation) {
        List<Setting> old = before.root().get("apps").items();
        List<Setting> changed = after.root().get("apps").items();
        int unchanged = 0;
        for (int index = 0; index < changed.size(); index++) {
            if (!Yaml.write(old.get(index)).equals(Yaml.write(changed.get(index)))) {
                for (Map.Entry<Integer, Function<AppContext, App>> program :
                        after.scenario().apps().get(index).programs().entrySet()) {
                    unchanged += Retuning.apply(
                                    ((Hca) requireNonNull(simulation.nodes().get(program.getKey()))).host(),
                                    index,
                                    program.getValue())
                            ? 0
                            : 1;
                }
            }
        }
        return unchanged;
    }
}
