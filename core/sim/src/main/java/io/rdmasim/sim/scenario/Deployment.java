package io.rdmasim.sim.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.scenario.program.Program;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An app of the scenario: from when it runs, and its program on each machine, by the adapter that it uses there.
 *
 * @param real whether it runs real programs, and so has their metrics
 */
public record Deployment(
        String name,
        long start,
        NavigableMap<Integer, Function<AppContext, App>> programs,
        boolean usesManagementNetwork,
        boolean real) {
    /** The real programs that it would start, one for each host. */
    public Stream<Program> realPrograms() {
        return programs.values().stream().filter(Program.class::isInstance).map(Program.class::cast);
    }
}
