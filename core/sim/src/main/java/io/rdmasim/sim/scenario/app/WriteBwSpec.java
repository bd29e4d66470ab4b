package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.sim.keys.Inline;
import java.util.NavigableMap;
import java.util.function.Function;

/** perftest's {@code ib_write_bw}. */
public record WriteBwSpec(@Inline Perftest test) implements AppKind {
    @Override
    public String description() {
        return "is like perftest's `ib_write_bw`. It prints at the client, and every byte is checked.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        return test.programs(app, Operation.WRITE, Perftest.USUAL_RX_DEPTH);
    }

    @Override
    public boolean usesManagementNetwork() {
        return test.connect() == Perftest.Connect.MANUAL;
    }
}
