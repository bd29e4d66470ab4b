package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.sim.apps.Bandwidth;
import io.rdmasim.sim.apps.Client;
import io.rdmasim.sim.apps.PingPong;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.apps.Rping;
import io.rdmasim.sim.apps.Server;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the settings of the apps that come with the simulator. */
final class BuiltInApps {
    private static final int DEFAULT_PORT = 4420;
    private static final int PERFTEST_PORT = 18515;
    private static final int RPING_PORT = 7174;

    /** What every device takes, and what Soft-RoCE takes as one message. */
    private static final int MAX_DEPTH = 1 << 15;

    private static final int MAX_PING_BYTES = 1 << 23;

    /** A host has about this many ephemeral ports, and each connection takes one. */
    private static final int MAX_CONNECTIONS_PER_HOST = 28_000;

    private interface Reader {
        NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts);
    }

    private record BuiltIn(List<String> keys, Reader reader) implements AppReader.Kind {
        @Override
        public NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts) {
            return reader.read(app, name, hosts);
        }
    }

    private final Fabric fabric;
    private final Selectors selectors;
    private final Advice advice;
    private final ConnectionReader connections;
    private final long seed;
    private final Map<String, String> listeners = new HashMap<>();

    BuiltInApps(Fabric fabric, Selectors selectors, Advice advice, long seed) {
        this.fabric = fabric;
        this.selectors = selectors;
        this.advice = advice;
        this.seed = seed;
        connections = new ConnectionReader(fabric, advice);
    }

    Map<String, AppReader.Kind> kinds() {
        Map<String, AppReader.Kind> kinds = new LinkedHashMap<>();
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
        kinds.put("write-bw", paired(bandwidth(Operation.WRITE), "bytes", "iters", "tx_depth"));
        kinds.put("send-bw", paired(bandwidth(Operation.SEND), "bytes", "iters", "tx_depth", "rx_depth"));
        kinds.put("read-bw", paired(bandwidth(Operation.READ), "bytes", "iters", "tx_depth"));
        kinds.put("rc-pingpong", paired(pingPong(QpType.RC), "iters", "rx_depth"));
        kinds.put("ud-pingpong", paired(pingPong(QpType.UD), "iters", "rx_depth"));
        kinds.put("rping", paired(this::rping, "count", "verbose"));
        return kinds;
    }

    private static BuiltIn paired(Reader reader, String... keys) {
        return new BuiltIn(
                Stream.concat(Stream.of("port", "qp", "to", "pattern", "size", "connect", "reconnect"), Stream.of(keys))
                        .toList(),
                reader);
    }

    private NavigableMap<Integer, Function<AppContext, App>> server(Section app, String name, List<NodeSpec> hosts) {
        app.choice("transport", "rc");
        QpOptions qp = connections.passive(app);
        int port = listeningPort(app, name, hosts, DEFAULT_PORT, qp);
        return Placements.servers(
                hosts,
                new Server.Settings(
                        port, app.integer("backlog", 1, Integer.MAX_VALUE, 1024), app.time("accept_time", 0), qp));
    }

    private NavigableMap<Integer, Function<AppContext, App>> client(Section app, String name, List<NodeSpec> hosts) {
        app.choice("transport", "rc");
        List<NodeSpec> servers = selectors.hosts(app.require("to"));
        int fanout = app.integer("fanout", 1, servers.size(), servers.size());
        int count = app.integer("connections", 1, MAX_CONNECTIONS_PER_HOST, 1);
        if ((long) fanout * count > MAX_CONNECTIONS_PER_HOST) {
            throw app.whole()
                    .error("%s connections from each host are more than the limit of %s, which its ephemeral ports set"
                            .formatted((long) fanout * count, MAX_CONNECTIONS_PER_HOST));
        }
        long connectTimeout = app.time("connect_timeout", 0);
        advice.checkTimeout(app.orEmpty("connect_timeout"), connectTimeout);
        return Placements.clients(
                hosts,
                servers,
                fanout,
                new Client.Settings(
                        app.integer("port", 1, 0xffff, DEFAULT_PORT),
                        count,
                        app.time("heartbeat", 0),
                        app.positiveTime("echo_timeout", 20 * SECOND),
                        connectTimeout,
                        connections.managed(app),
                        ConnectionReader.backoff(app, SECOND)));
    }

    private Reader bandwidth(Operation operation) {
        return (app, name, hosts) -> {
            QpOptions qp = app.choice("connect", "cm", "manual").equals("cm")
                    ? connections.managed(app)
                    : connections.manual(app, QpType.RC, OptionalInt.empty());
            int size = (int) size(app, "size", 1, 1 << 30, 65_536);
            if (app.find("bytes").isPresent() && app.find("iters").isPresent()) {
                throw app.require("iters").error("give either 'bytes' or 'iters'");
            }
            long bytes = app.find("iters").isPresent()
                    ? size * app.require("iters").integer(1, (1L << 47) / size)
                    : size(app, "bytes", 1, 1L << 47, 2_000_000);
            List<NodeSpec> servers = servers(app, name, hosts);
            Bandwidth.Settings settings = new Bandwidth.Settings(
                    operation,
                    listeningPort(app, name, servers, PERFTEST_PORT, qp),
                    bytes,
                    size,
                    app.integer("tx_depth", 1, MAX_DEPTH, 128),
                    app.integer("rx_depth", 1, MAX_DEPTH, 512),
                    qp,
                    ConnectionReader.backoff(app, 10 * MILLISECOND));
            return Placements.pairs(hosts, servers, (process, pairing) -> new Bandwidth(process, settings, pairing));
        };
    }

    private Reader pingPong(QpType type) {
        return (app, name, hosts) -> {
            app.choice("connect", "manual");
            QpOptions qp = connections.manual(app, type, OptionalInt.of(1024));
            List<NodeSpec> servers = servers(app, name, hosts);
            PingPong.Settings settings = new PingPong.Settings(
                    type,
                    listeningPort(app, name, servers, PERFTEST_PORT, qp),
                    (int)
                            (type == QpType.UD
                                    ? size(app, "size", 1, fabric.mtu(), Math.min(1024, fabric.mtu()))
                                    : size(app, "size", 1, MAX_PING_BYTES, 4096)),
                    app.integer("iters", 1, Integer.MAX_VALUE, 1000),
                    app.integer("rx_depth", 1, MAX_DEPTH, 500),
                    qp,
                    ConnectionReader.backoff(app, 10 * MILLISECOND));
            return Placements.pairs(hosts, servers, (process, pairing) -> new PingPong(process, settings, pairing));
        };
    }

    private NavigableMap<Integer, Function<AppContext, App>> rping(Section app, String name, List<NodeSpec> hosts) {
        app.choice("connect", "cm");
        QpOptions qp = connections.managed(app);
        List<NodeSpec> servers = servers(app, name, hosts);
        Rping.Settings settings = new Rping.Settings(
                listeningPort(app, name, servers, RPING_PORT, qp),
                (int) size(app, "size", Rping.LEAST_SIZE, 0xffff, 64),
                app.integer("count", 0, Integer.MAX_VALUE, 10),
                app.flag("verbose", true),
                qp,
                ConnectionReader.backoff(app, 10 * MILLISECOND));
        return Placements.pairs(hosts, servers, (process, pairing) -> new Rping(process, settings, pairing));
    }

    private List<NodeSpec> servers(Section app, String name, List<NodeSpec> hosts) {
        app.choice("pattern", "permutation");
        if (app.find("to").isPresent() == app.find("pattern").isPresent()) {
            throw app.whole().error("give either 'to' or 'pattern: permutation'");
        }
        if (app.find("pattern").isPresent() && hosts.size() < 2) {
            throw app.require("hosts").error("a permutation needs two hosts or more");
        }
        return app.find("to").map(selectors::hosts).orElseGet(() -> Placements.permutation(hosts, seed, name));
    }

    /** Connections by hand listen in a port space of their own. */
    private int listeningPort(Section app, String name, List<NodeSpec> hosts, int fallback, QpOptions qp) {
        int port = app.integer("port", 1, 0xffff, fallback);
        for (NodeSpec host : hosts) {
            String other = listeners.put(host.name() + (qp.manual() == null ? ":" : "/") + port, name);
            if (other != null) {
                throw app.orEmpty("port")
                        .error("the app '%s' already listens on port %s of %s".formatted(other, port, host.name()));
            }
        }
        return port;
    }

    private static long size(Section app, String key, long min, long max, long fallback) {
        long size = app.find(key).map(value -> value.parse(Units::bytes)).orElse(fallback);
        if (size < min || size > max) {
            throw app.require(key)
                    .error(
                            size < 1
                                    ? "must be above 0"
                                    : "must be " + (size < min ? "at least " + min : "at most " + max) + " bytes");
        }
        return size;
    }
}
