package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.apps.Rping;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.function.Function;

/** librdmacm's {@code rping}. */
public record RpingSpec(
        @Inline Pairs pairs,

        @Key(fallback = "7174", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(fallback = "cm", doc = "rdma_cm always connects the queue pairs.")
        Connect connect,

        @Key(fallback = "64", unit = Unit.BYTES, min = Rping.LEAST_SIZE, max = 0xffff, doc = "The size of each ping.")
        int size,

        @Key(fallback = "10", min = 0, doc = "How many pings each client sends. With `0` it never stops.")
        int count,

        @Key(fallback = "true", doc = "Whether the data of each ping is printed.")
        boolean verbose,

        @Key(doc = QpSpec.DOC) QpSpec qp,
        @Key(doc = ReconnectSpec.DOC) ReconnectSpec reconnect)
        implements AppKind {
    /** The one way in which rping connects. */
    public enum Connect {
        CM
    }

    @Override
    public String description() {
        return "is like `rping -v -V`.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        QpOptions options = qp.managed(app);
        Rping.Settings settings = new Rping.Settings(port, size, count, verbose, options, reconnect.forTool());
        return pairs.place(
                app, pairs.servers(app, port, options), (process, pairing) -> new Rping(process, settings, pairing));
    }
}
