package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.ulp.tcp.Netperf;
import java.util.NavigableMap;
import java.util.function.Function;

/** netperf's TCP stream test. */
public record NetperfSpec(
        @Inline Pairs pairs,

        @Key(fallback = "12865", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(fallback = "10s", unit = Unit.TIME, min = 1, doc = "How long the test runs.")
        long length,

        @Key(fallback = "1s", unit = Unit.TIME, doc = "The time between interim results. With `0` there are none.")
        long interval,

        @Key(
                fallback = "64KiB",
                unit = Unit.BYTES,
                min = 1,
                max = SocketKeys.MAX_MESSAGE_BYTES,
                doc = "The size of each message.")
        int size,

        @Key(
                fallback = "349520",
                unit = Unit.BYTES,
                min = 4096,
                max = SocketKeys.MAX_MESSAGE_BYTES,
                doc = "The size of the socket's buffer.")
        int socketSize)
        implements AppKind {
    @Override
    public String description() {
        return "is like netperf, on TCP over IPoIB.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        if (app.fabric().roce() != null) {
            throw app.error("app", IpoibSettings.NEEDS_INFINIBAND);
        }
        Netperf.Settings settings = new Netperf.Settings(port, length, interval, socketSize, size);
        return pairs.place(
                app,
                pairs.servers(app, port, AppResolver.PortSpace.TCP),
                (process, pairing) -> new Netperf(process, settings, pairing.server(), pairing.listens()));
    }
}
