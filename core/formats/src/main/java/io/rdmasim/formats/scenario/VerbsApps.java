package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.sim.apps.Bandwidth;
import io.rdmasim.sim.apps.PingPong;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.apps.Rping;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the benchmarks and examples that run on verbs. */
final class VerbsApps {

    private static final int PERFTEST_PORT = 18515;
    private static final int RPING_PORT = 7174;

    /** What every device takes, and what Soft-RoCE takes as one message. */
    private static final int MAX_DEPTH = 1 << 15;

    private static final int MAX_PING_BYTES = 1 << 23;

    private final Fabric fabric;
    private final Peers peers;
    private final ConnectionReader connections;

    VerbsApps(Fabric fabric, Peers peers, ConnectionReader connections) {
        this.fabric = fabric;
        this.peers = peers;
        this.connections = connections;
    }

    void addTo(Map<String, AppReader.Kind> kinds) {
        kinds.put("write-bw", paired(bandwidth(Operation.WRITE), "bytes", "iters", "tx_depth"));
        kinds.put("send-bw", paired(bandwidth(Operation.SEND), "bytes", "iters", "tx_depth", "rx_depth"));
        kinds.put("read-bw", paired(bandwidth(Operation.READ), "bytes", "iters", "tx_depth"));
        kinds.put("rc-pingpong", paired(pingPong(QpType.RC), "iters", "rx_depth"));
        kinds.put("ud-pingpong", paired(pingPong(QpType.UD), "iters", "rx_depth"));
        kinds.put("rping", paired(this::rping, "count", "verbose"));
    }

    private static BuiltIn paired(BuiltIn.Reader reader, String... keys) {
        return BuiltIn.paired(
                reader,
                Stream.concat(Stream.of("qp", "connect", "reconnect"), Stream.of(keys))
                        .toArray(String[]::new));
    }

    private BuiltIn.Reader bandwidth(Operation operation) {
        return (app, name, hosts) -> {
            QpOptions qp = app.choice("connect", "cm", "manual").equals("cm")
                    ? connections.managed(app)
                    : connections.manual(app, QpType.RC, OptionalInt.empty());
            int size = app.bytes("size", 1, 1 << 30, 65_536);
            app.refuseBoth("bytes", "iters");
            long bytes = app.find("iters").isPresent()
                    ? size * app.require("iters").integer(1, (1L << 47) / size)
                    : app.longBytes("bytes", 1, 1L << 47, 2_000_000);
            List<NodeSpec> servers = peers.servers(app, name, hosts);
            Bandwidth.Settings settings = new Bandwidth.Settings(
                    operation,
                    peers.listeningPort(app, name, servers, PERFTEST_PORT, Peers.Space.of(qp)),
                    bytes,
                    size,
                    app.integer("tx_depth", 1, MAX_DEPTH, 128),
                    app.integer("rx_depth", 1, MAX_DEPTH, 512),
                    qp,
                    ConnectionReader.backoff(app, 10 * MILLISECOND));
            return Placements.pairs(hosts, servers, (process, pairing) -> new Bandwidth(process, settings, pairing));
        };
    }

    private BuiltIn.Reader pingPong(QpType type) {
        return (app, name, hosts) -> {
            app.choice("connect", "manual");
            QpOptions qp = connections.manual(app, type, OptionalInt.of(1024));
            List<NodeSpec> servers = peers.servers(app, name, hosts);
            PingPong.Settings settings = new PingPong.Settings(
                    type,
                    peers.listeningPort(app, name, servers, PERFTEST_PORT, Peers.Space.of(qp)),
                    (type == QpType.UD
                            ? app.bytes("size", 1, fabric.mtu(), Math.min(1024, fabric.mtu()))
                            : app.bytes("size", 1, MAX_PING_BYTES, 4096)),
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
        List<NodeSpec> servers = peers.servers(app, name, hosts);
        Rping.Settings settings = new Rping.Settings(
                peers.listeningPort(app, name, servers, RPING_PORT, Peers.Space.of(qp)),
                app.bytes("size", Rping.LEAST_SIZE, 0xffff, 64),
                app.integer("count", 0, Integer.MAX_VALUE, 10),
                app.flag("verbose", true),
                qp,
                ConnectionReader.backoff(app, 10 * MILLISECOND));
        return Placements.pairs(hosts, servers, (process, pairing) -> new Rping(process, settings, pairing));
    }
}
