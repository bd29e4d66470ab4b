package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.sim.keys.Inline;
import java.util.NavigableMap;
import java.util.function.Function;

/** perftest's {@code ib_read_bw}. */
public record ReadBwSpec(@Inline Perftest test) implements AppKind {
    @Override
    public String description() {
        return "is like perftest's `ib_read_bw`, and prints and checks as `write-bw` does.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        return test.programs(app, Operation.READ, Perftest.USUAL_RX_DEPTH);
    }

    @Override
    public boolean usesManagementNetwork() {
        return test.connect() == Perftest.Connect.MANUAL;
    }
}
