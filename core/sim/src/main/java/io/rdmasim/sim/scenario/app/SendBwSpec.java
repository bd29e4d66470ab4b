package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.NavigableMap;
import java.util.function.Function;

/** perftest's {@code ib_send_bw}. */
public record SendBwSpec(
        @Inline Perftest test,

        @Key(fallback = "512", min = 1, max = Perftest.MAX_DEPTH, doc = Perftest.RX_DEPTH)
        int rxDepth)
        implements AppKind {
    @Override
    public String description() {
        return "is like perftest's `ib_send_bw`, and prints and checks as `write-bw` does.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        return test.programs(app, Operation.SEND, rxDepth);
    }

    @Override
    public boolean usesManagementNetwork() {
        return test.connect() == Perftest.Connect.MANUAL;
    }
}
