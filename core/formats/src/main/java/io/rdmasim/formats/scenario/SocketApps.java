package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.apps.NetPipe;
import io.rdmasim.sim.apps.Rstream;
import io.rdmasim.sim.apps.SocketTool;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import io.rdmasim.sim.ulp.tcp.Netperf;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the benchmarks that run on sockets. */
final class SocketApps {
    private static final int NETPIPE_PORT = 5002;
    private static final int RSTREAM_PORT = 7471;
    private static final int NETPERF_PORT = 12865;
    /** The messages are real bytes. */
    private static final int MAX_MESSAGE_BYTES = 1 << 26;

    private final Fabric fabric;
    private final Peers peers;
    private final ConnectionReader connections;

    SocketApps(Fabric fabric, Peers peers, ConnectionReader connections) {
        this.fabric = fabric;
        this.peers = peers;
        this.connections = connections;
    }

    void addTo(Map<String, AppReader.Kind> kinds) {
        kinds.put(
                "netpipe", BuiltIn.paired(this::netpipe, "qp", "reconnect", "min_size", "max_size", "iters", "async"));
        kinds.put(
                "rstream",
                BuiltIn.paired(this::rstream, "qp", "reconnect", "iters", "transfers", "max_messages", "buffer"));
        kinds.put("netperf", BuiltIn.paired(this::netperf, "length", "interval", "socket_size"));
    }

    private NavigableMap<Integer, Function<AppContext, App>> netpipe(Section app, String name, List<NodeSpec> hosts) {
        List<NodeSpec> servers = peers.servers(app, name, hosts);
        app.refuseBoth("size", "min_size");
        app.refuseBoth("size", "max_size");
        int size = app.bytes("size", 1, MAX_MESSAGE_BYTES, 0);
        int least = app.bytes("min_size", 1, MAX_MESSAGE_BYTES, Math.max(1, size));
        NetPipe.Settings settings = new NetPipe.Settings(
                link(app, name, servers, Sockets.Protocol.SDP, NETPIPE_PORT),
                least,
                app.bytes("max_size", least, MAX_MESSAGE_BYTES, size > 0 ? size : Math.max(least, 1 << 20)),
                app.integer("iters", 1, Integer.MAX_VALUE, 10));
        return Placements.pairs(hosts, servers, (process, pairing) -> new NetPipe(process, settings, pairing));
    }

    private NavigableMap<Integer, Function<AppContext, App>> rstream(Section app, String name, List<NodeSpec> hosts) {
        List<NodeSpec> servers = peers.servers(app, name, hosts);
        Rstream.Settings settings = new Rstream.Settings(
                link(app, name, servers, Sockets.Protocol.RSOCKET, RSTREAM_PORT), rstreamRuns(app));
        return Placements.pairs(hosts, servers, (process, pairing) -> new Rstream(process, settings, pairing));
    }

    /** As in the program, a size or a count asks for one test in place of the series. */
    private static List<List<Rstream.Test>> rstreamRuns(Section app) {
        boolean all = app.find("size")
                .filter(size -> size.text().equalsIgnoreCase("all"))
                .isPresent();
        List<String> custom = Stream.of("size", "iters", "transfers")
                .filter(key -> app.find(key).isPresent() && !(all && key.equals("size")))
                .toList();
        if (custom.isEmpty()) {
            return Rstream.latencyThenBandwidth(
                    all ? Rstream.ALL_SIZES : Rstream.USUAL_SIZES,
                    app.integer("max_messages", 1, Integer.MAX_VALUE, 100));
        }
        app.refuseBoth(custom.get(0), "max_messages");
        if (all) {
            throw app.require(custom.get(0)).error("is for a single size; with 'size: all' use max_messages");
        }
        return List.of(List.of(new Rstream.Test(
                "custom",
                app.bytes("size", 1, MAX_MESSAGE_BYTES, 1000),
                app.integer("transfers", 1, Integer.MAX_VALUE, 1000),
                app.integer("iters", 1, Integer.MAX_VALUE, 1))));
    }

    private NavigableMap<Integer, Function<AppContext, App>> netperf(Section app, String name, List<NodeSpec> hosts) {
        MachineReader.requireInfiniband(app.require("app"), fabric);
        List<NodeSpec> servers = peers.servers(app, name, hosts);
        Netperf.Settings settings = new Netperf.Settings(
                peers.listeningPort(app, name, servers, NETPERF_PORT, Peers.Space.TCP),
                app.positiveTime("length", 10 * SECOND),
                app.time("interval", SECOND),
                app.bytes("socket_size", 4096, MAX_MESSAGE_BYTES, 349_520),
                app.bytes("size", 1, MAX_MESSAGE_BYTES, 65_536));
        return Placements.pairs(
                hosts,
                servers,
                (process, pairing) -> new Netperf(process, settings, pairing.server(), pairing.listens()));
    }

    /** The real programs give up after one failed connect, and so do these unless they are given a policy. */
    private SocketTool.Link link(
            Section app, String name, List<NodeSpec> servers, Sockets.Protocol protocol, int port) {
        connections.warnOfRnrKeys(app);
        return new SocketTool.Link(
                protocol,
                peers.listeningPort(app, name, servers, port, Peers.Space.of(protocol)),
                connections.managed(app).forSockets().withBufferBytes(app.bytes("buffer", 4096, 1 << 28, 1 << 20)),
                app.flag("async", false),
                app.find("reconnect").isPresent() ? ConnectionReader.backoff(app, 10 * MILLISECOND) : Backoff.NONE);
    }
}
