package io.rdmasim.sim.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import java.util.NavigableMap;
import java.util.function.Function;

/** An app of the scenario: from when it runs, and its program on each machine, by the adapter that it uses there. */
public record Deployment(
        String name,
        long start,
        NavigableMap<Integer, Function<AppContext, App>> programs,
        boolean usesManagementNetwork) {}
