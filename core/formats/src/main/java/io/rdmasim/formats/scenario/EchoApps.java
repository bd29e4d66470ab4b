package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.sim.apps.Client;
import io.rdmasim.sim.apps.Server;
import io.rdmasim.sim.apps.SocketClient;
import io.rdmasim.sim.apps.SocketServer;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads {@code server} and {@code client}. */
final class EchoApps {
    private static final int PORT = 4420;

    private final Peers peers;
    private final ConnectionReader connections;
    private final Advice advice;

    EchoApps(Peers peers, ConnectionReader connections, Advice advice) {
        this.peers = peers;
        this.connections = connections;
        this.advice = advice;
    }

    void addTo(Map<String, AppReader.Kind> kinds) {
        kinds.put("server", new BuiltIn(List.of("port", "qp", "transport", "backlog", "accept_time"), this::server));
        kinds.put(
                "client",
                new BuiltIn(
                        List.of(
                                "port",
                                "qp",
                                "transport",
                                "to",
                                "connections",
                                "fanout",
                                "heartbeat",
                                "echo_timeout",
                                "connect_timeout",
                                "reconnect"),
                        this::client));
    }

    private NavigableMap<Integer, Function<AppContext, App>> server(Section app, String name, List<NodeSpec> hosts) {
        Sockets.Protocol protocol = protocol(app);
        Server.Settings settings = new Server.Settings(
                peers.listeningPort(
                        app, name, hosts, PORT, protocol == null ? Peers.Space.RDMA_CM : Peers.Space.of(protocol)),
                app.integer("backlog", 1, Integer.MAX_VALUE, 1024),
                app.time("accept_time", 0),
                connections.passive(app));
        return Placements.each(
                hosts,
                process -> protocol == null
                        ? new Server(process, settings)
                        : new SocketServer(process, settings, protocol));
    }

    private NavigableMap<Integer, Function<AppContext, App>> client(Section app, String name, List<NodeSpec> hosts) {
        Sockets.Protocol protocol = protocol(app);
        List<NodeSpec> servers = peers.to(app);
        int fanout = app.integer("fanout", 1, servers.size(), servers.size());
        int count = app.integer("connections", 1, Footprint.MAX_CONNECTIONS_PER_HOST, 1);
        peers.connect(app, hosts, (long) fanout * count);
        long connectTimeout = app.time("connect_timeout", 0);
        advice.checkTimeout(app.orEmpty("connect_timeout"), connectTimeout);
        Client.Settings settings = new Client.Settings(
                app.integer("port", 1, 0xffff, PORT),
                count,
                app.time("heartbeat", 0),
                app.positiveTime("echo_timeout", 20 * SECOND),
                connectTimeout,
                connections.managed(app),
                ConnectionReader.backoff(app, SECOND));
        return Placements.clients(
                hosts,
                servers,
                fanout,
                (process, own) -> protocol == null
                        ? new Client(process, settings, own)
                        : new SocketClient(process, settings, own, protocol));
    }

    /** Null for plain verbs. */
    private Sockets.@Nullable Protocol protocol(Section app) {
        String transport = app.choice("transport", "rc", "sdp", "rsocket");
        if (transport.equals("rc")) {
            return null;
        }
        connections.warnOfRnrKeys(app);
        return transport.equals("sdp") ? Sockets.Protocol.SDP : Sockets.Protocol.RSOCKET;
    }
}
