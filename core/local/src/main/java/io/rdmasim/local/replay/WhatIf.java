package io.rdmasim.local.replay;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.scenario.FixedKeys;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.AppSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A scenario whose settings change at a chosen time. Before that time it must behave as the recorded run did. */
public final class WhatIf {

    private final long from;
    private final ScenarioFile before;
    private final ScenarioFile after;

    /** Creates a what-if. Each of {@code changes} has the form PATH=VALUE. */
    public WhatIf(ScenarioFile recorded, List<String> changes, long from) {
        this.from = from;
        after = recorded.with(changes);
        before = from == 0
                ? after
                : recorded.with(changes.stream()
                        .filter(change -> !FixedKeys.isAppSetting(change.split("=", 2)[0].strip()))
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

    /** Returns the scenario with all changes. */
    public ScenarioFile after() {
        return after;
    }

    /**
     * Returns the scenario with only the changes that cannot be applied during a run. They hold from time 0, and must
     * have no effect before {@link #from}.
     */
    ScenarioFile before() {
        return before;
    }

    /**
     * Gives the changed apps their new settings. Returns how many running processes keep their old ones until they are
     * restarted.
     */
    int apply(Simulation simulation) {
        List<AppSpec> old = before.spec().apps();
        List<AppSpec> changed = after.spec().apps();
        int unchanged = 0;
        for (int index = 0; index < changed.size(); index++) {
            if (!old.get(index).equals(changed.get(index))) {
                for (Map.Entry<Integer, Function<AppContext, App>> program :
                        after.scenario().apps().get(index).programs().entrySet()) {
                    Host host = ((Hca) requireNonNull(simulation.nodes().get(program.getKey()))).host();
                    unchanged += replace(host, index, changed.get(index).kind(), program.getValue()) ? 0 : 1;
                }
            }
        }
        return unchanged;
    }

    /**
     * Replaces an app's program for its later starts. Returns false if a running process keeps its old settings until
     * then.
     */
    private static boolean replace(Host host, int index, AppKind kind, Function<AppContext, App> program) {
        host.replaceApp(index, program);
        AppProcess process = host.process(index);
        App running = process == null ? null : process.app();
        return process == null || running == null || kind.retune(running, () -> program.apply(process));
    }
}
