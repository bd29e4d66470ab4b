package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.apps.PingPong;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.NavigableMap;
import java.util.function.Function;

/** The keys that the two pingpong examples share. */
public record PingpongKeys(
        @Inline Pairs pairs,

        @Key(fallback = "18515", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(
                fallback = "manual",
                doc = "The tool always swaps addresses over TCP and moves its queue pairs to RTS by hand.")
        Connect connect,

        @Key(fallback = "1000", min = 1, doc = "How many exchanges each client makes.")
        int iters,

        @Key(fallback = "500", min = 1, max = Perftest.MAX_DEPTH, doc = Perftest.RX_DEPTH)
        int rxDepth,

        @Key(doc = ReconnectSpec.DOC) ReconnectSpec reconnect) {
    /** The MTU of the real programs, and the size of their datagrams. */
    static final int USUAL_MTU = 1024;

    /** The one way in which the examples connect. */
    public enum Connect {
        MANUAL
    }

    NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app, QpType type, int size, QpOptions qp) {
        PingPong.Settings settings = new PingPong.Settings(type, port, size, iters, rxDepth, qp, reconnect.forTool());
        return pairs.place(
                app, pairs.servers(app, port, qp), (process, pairing) -> new PingPong(process, settings, pairing));
    }
}
