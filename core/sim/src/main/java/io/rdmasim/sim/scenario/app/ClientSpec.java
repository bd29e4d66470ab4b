package io.rdmasim.sim.scenario.app;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.apps.Client;
import io.rdmasim.sim.apps.SocketClient;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;

/** The built-in echo client. */
public record ClientSpec(
        @Key(unit = Unit.HOSTS, doc = "The servers.") Selector to,
        @Inline EchoChannel channel,

        @Key(
                fallback = "1",
                min = 1,
                max = MAX_CONNECTIONS_PER_HOST,
                doc = "How many connections a client keeps to each of its servers.")
        int connections,

        @Key(
                min = 1,
                absent = "all",
                doc = "How many of the servers each client connects to. They are shared out evenly. A client"
                        + " gets its own host only if it connects to all servers.")
        OptionalInt fanout,

        @Key(
                fallback = "0",
                unit = Unit.TIME,
                doc = "How long each connection waits after an echo before it sends its next message. With `0`"
                        + " there is no heartbeat.")
        long heartbeat,

        @Key(
                fallback = "20s",
                unit = Unit.TIME,
                min = 1,
                doc = "How long an echo may take once the message is acknowledged, or on sockets once it is sent.")
        long echoTimeout,

        @Key(
                fallback = "0",
                unit = Unit.TIME,
                doc = "The time after which an attempt to connect is abandoned. With `0` it never is.")
        long connectTimeout,

        @Key(doc = QpSpec.DOC) QpSpec qp,
        @Key(doc = ReconnectSpec.DOC) ReconnectSpec reconnect)
        implements AppKind {
    /** A host has about this many ephemeral ports, and each connection takes one. */
    public static final int MAX_CONNECTIONS_PER_HOST = 28_000;

    @Override
    public String description() {
        return "keeps connections to `server` apps up, and reconnects when one fails. A new connection"
                + " counts as established only when an echo of 64 bytes has come back on it. After an error"
                + " the client disconnects, and keeps the old id until its DREQ is answered or has run out"
                + " of retries, so that the server releases the connection too.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        Sockets.Protocol protocol = channel.protocol(app);
        List<NodeSpec> servers = app.servers(
                to,
                other -> other instanceof ServerSpec server && server.channel().port() == channel.port());
        int taken = fanout.orElse(servers.size());
        app.within("fanout", taken, 1, servers.size(), "the number of servers");
        app.reserve((long) taken * connections);
        app.connect(new AppResolver.Connections(servers, taken, channel.space()));
        app.checkTimeout("connect_timeout", connectTimeout);
        Client.Settings settings = new Client.Settings(
                channel.port(),
                connections,
                heartbeat,
                echoTimeout,
                connectTimeout,
                qp.managed(app),
                reconnect.withUsualDelay(SECOND));
        return Placements.clients(
                app.hosts(),
                servers,
                taken,
                (process, own) -> protocol == null
                        ? new Client(process, settings, own)
                        : new SocketClient(process, settings, own, protocol));
    }

    @Override
    public boolean retune(App running, Supplier<App> changed) {
        if (running instanceof Client old && changed.get() instanceof Client next) {
            old.retune(next);
            return true;
        }
        if (running instanceof SocketClient old && changed.get() instanceof SocketClient next) {
            old.retune(next);
            return true;
        }
        return false;
    }
}
