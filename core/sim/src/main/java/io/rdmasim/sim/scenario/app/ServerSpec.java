package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.apps.Server;
import io.rdmasim.sim.apps.SocketServer;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** The built-in echo server. */
public record ServerSpec(
        @Inline EchoChannel channel,

        @Key(
                fallback = "1024",
                min = 1,
                doc = "How many connect requests may wait unread. rdma_cm drops further ones, and a socket listener"
                        + " refuses them. Linux caps it at 1,024.")
        int backlog,

        @Key(
                fallback = "0",
                unit = Unit.TIME,
                doc = "How long the server works between creating a QP and accepting its connection.")
        long acceptTime,

        @Key(doc = "Takes `timeout`, `rnr_retry` and `min_rnr_timer` of [`qp`](#qp).")
        PassiveQp qp)
        implements AppKind {
    /** The passive side has no retry count of its own, because that comes in the client's REQ. */
    public record PassiveQp(
            @Inline QpSpec.AckTimeout ack, @Inline QpSpec.Rnr rnr) {}

    @Override
    public String description() {
        return "accepts every connection and echoes what it receives.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        Sockets.Protocol protocol = channel.protocol(app);
        Server.Settings settings = new Server.Settings(
                app.listen(app.hosts(), channel.space(), channel.port()),
                backlog,
                acceptTime,
                new QpOptions(
                        qp.ack.checked(app),
                        /* retryCount= */ 7,
                        qp.rnr.rnrRetry(),
                        qp.rnr.minRnrTimer(),
                        /* trafficClass= */ 0,
                        null));
        return Placements.each(
                app.hosts(),
                process -> protocol == null
                        ? new Server(process, settings)
                        : new SocketServer(process, settings, protocol));
    }

    @Override
    public boolean retune(App running, Supplier<App> changed) {
        if (running instanceof Server old && changed.get() instanceof Server next) {
            old.retune(next);
            return true;
        }
        return false;
    }
}
