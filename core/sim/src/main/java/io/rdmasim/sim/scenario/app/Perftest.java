package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.sim.apps.Bandwidth;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;

/** The keys that perftest's three bandwidth tests share. */
public record Perftest(
        @Inline Pairs pairs,

        @Key(fallback = "18515", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(
                fallback = "cm",
                doc =
                        "With `cm`, rdma_cm connects the queue pairs. With `manual`, the tool swaps addresses over TCP and"
                                + " moves them to RTS by hand.")
        Connect connect,

        @Key(fallback = "64KiB", unit = Unit.BYTES, min = 1, max = 1 << 30, doc = "The size of each message.")
        int size,

        @Key(
                fallback = "2MB",
                unit = Unit.BYTES,
                min = 1,
                max = MAX_BYTES,
                doc = "How much each client transfers in all.")
        long bytes,

        @Key(
                min = 1,
                absent = "see `bytes`",
                doc = "How many messages each client transfers. Give either this key or `bytes`.")
        OptionalLong iters,

        @Key(fallback = "128", min = 1, max = MAX_DEPTH, doc = "How many requests may be outstanding.")
        int txDepth,

        @Key(doc = QpSpec.DOC) QpSpec qp,
        @Key(doc = ReconnectSpec.DOC) ReconnectSpec reconnect) {
    /** The deepest queue that every device takes. */
    static final int MAX_DEPTH = 1 << 15;

    static final String RX_DEPTH = "How many receives are kept posted.";

    /** perftest's default, for the tests that post no receives. */
    static final int USUAL_RX_DEPTH = 512;

    private static final long MAX_BYTES = 1L << 47;

    /** Who brings the queue pairs up. */
    public enum Connect {
        CM,
        MANUAL
    }

    NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app, Operation operation, int rxDepth) {
        QpOptions options = connect == Connect.CM ? qp.managed(app) : qp.manual(app, OptionalInt.empty());
        app.refuseBoth("bytes", "iters");
        long total = iters.isPresent()
                ? size * app.within("iters", iters.getAsLong(), 1, MAX_BYTES / size, "which make 128 TiB")
                : bytes;
        Bandwidth.Settings settings =
                new Bandwidth.Settings(operation, port, total, size, txDepth, rxDepth, options, reconnect.forTool());
        return pairs.place(
                app,
                pairs.servers(app, port, options),
                (process, pairing) -> new Bandwidth(process, settings, pairing));
    }
}
