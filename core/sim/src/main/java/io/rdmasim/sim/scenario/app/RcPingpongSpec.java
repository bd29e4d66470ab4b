package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;

/** {@code ibv_rc_pingpong}. */
public record RcPingpongSpec(
        @Inline PingpongKeys exchange,

        @Key(fallback = "4096", unit = Unit.BYTES, min = 1, max = MAX_BYTES, doc = "The size of each message.")
        int size,

        @Key(doc = QpSpec.DOC) QpSpec qp)
        implements AppKind {
    /** The longest message that Soft-RoCE takes. */
    private static final int MAX_BYTES = 1 << 23;

    @Override
    public String description() {
        return "is like `ibv_rc_pingpong`.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        return exchange.programs(app, QpType.RC, size, qp.manual(app, OptionalInt.of(PingpongKeys.USUAL_MTU)));
    }

    @Override
    public boolean usesManagementNetwork() {
        return true;
    }
}
