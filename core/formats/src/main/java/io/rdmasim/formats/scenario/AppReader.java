package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.apps.Client;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.apps.Server;
import io.rdmasim.sim.apps.WriteBandwidth;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Placements;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads {@code apps}. */
final class AppReader {
    private static final List<String> COMMON_KEYS = List.of("app", "name", "hosts", "start", "port", "qp");
    private static final int DEFAULT_PORT = 4420;
    private static final int PERFTEST_PORT = 18515;
    /** A host has about this many ephemeral ports, and each connection takes one. */
    private static final int MAX_CONNECTIONS_PER_HOST = 28_000;

    private final Selectors selectors;
    private final Advice advice;
    private final long seed;
    private final long duration;
    private final Map<String, Setting> names = new HashMap<>();
    private final Map<String, String> listeners = new HashMap<>();

    AppReader(Selectors selectors, Advice advice, long seed, long duration) {
        this.selectors = selectors;
        this.advice = advice;
        this.seed = seed;
        this.duration = duration;
    }

    Deployment read(Setting item) {
        Setting kindSetting = item.entries().get("app");
        if (kindSetting == null) {
            throw item.error("'app' is missing: server, client or write-bw");
        }
        String kind = kindSetting.choice(List.of("server", "client", "write-bw"));
        String name = uniqueName(item.entries().getOrDefault("name", kindSetting));
        Section app = new Section(
                item, Stream.concat(COMMON_KEYS.stream(), keysOf(kind)).toList());
        long start = app.time("start", 0);
        if (start >= duration) {
            advice.warn(app.require("start"), "the run ends before this app starts");
        }
        List<NodeSpec> hosts = selectors.hosts(app.require("hosts"));
        return new Deployment(
                name,
                start,
                switch (kind) {
                    case "server" -> server(app, name, hosts);
                    case "client" -> client(app, hosts);
                    default -> writeBandwidth(app, name, hosts);
                });
    }

    private static Stream<String> keysOf(String kind) {
        return switch (kind) {
            case "server" -> Stream.of("transport", "backlog", "accept_time");
            case "client" ->
                Stream.of(
                        "transport",
                        "to",
                        "connections",
                        "fanout",
                        "heartbeat",
                        "echo_timeout",
                        "connect_timeout",
                        "reconnect");
            default -> Stream.of("to", "pattern", "bytes", "size", "tx_depth", "connect", "reconnect");
        };
    }

    private String uniqueName(Setting setting) {
        String name = setting.text();
        if (!name.matches("[\\w-]+")) {
            throw setting.error("a name holds only letters, digits, - and _, as it becomes part of metric names");
        }
        Setting earlier = names.put(name, setting);
        if (earlier != null) {
            throw setting.error(
                    "the app at " + earlier.place() + " is also called '" + name + "'; give each its own name");
        }
        return name;
    }

    private NavigableMap<Integer, Function<AppContext, App>> server(Section app, String name, List<NodeSpec> hosts) {
        app.choice("transport", "rc");
        int port = listeningPort(app, name, hosts, DEFAULT_PORT);
        // The passive side's retry count comes in the client's REQ.
        QpOptions qp = qp(app.orEmpty("qp").section("timeout", "rnr_retry", "min_rnr_timer"));
        return Placements.servers(
                hosts,
                new Server.Settings(
                        port, app.integer("backlog", 1, Integer.MAX_VALUE, 1024), app.time("accept_time", 0), qp));
    }

    private NavigableMap<Integer, Function<AppContext, App>> client(Section app, List<NodeSpec> hosts) {
        app.choice("transport", "rc");
        List<NodeSpec> servers = selectors.hosts(app.require("to"));
        int fanout = app.integer("fanout", 1, servers.size(), servers.size());
        int connections = app.integer("connections", 1, MAX_CONNECTIONS_PER_HOST, 1);
        if ((long) fanout * connections > MAX_CONNECTIONS_PER_HOST) {
            throw app.whole()
                    .error("%s connections from each host are more than the limit of %s, which its ephemeral ports set"
                            .formatted((long) fanout * connections, MAX_CONNECTIONS_PER_HOST));
        }
        long connectTimeout = app.time("connect_timeout", 0);
        advice.checkTimeout(app.orEmpty("connect_timeout"), connectTimeout);
        return Placements.clients(
                hosts,
                servers,
                fanout,
                new Client.Settings(
                        app.integer("port", 1, 0xffff, DEFAULT_PORT),
                        connections,
                        app.time("heartbeat", 0),
                        app.positiveTime("echo_timeout", 20 * SECOND),
                        connectTimeout,
                        activeQp(app),
                        backoff(app, SECOND)));
    }

    private NavigableMap<Integer, Function<AppContext, App>> writeBandwidth(
            Section app, String name, List<NodeSpec> hosts) {
        app.choice("connect", "cm");
        app.choice("pattern", "permutation");
        if (app.find("to").isPresent() == app.find("pattern").isPresent()) {
            throw app.whole().error("give either 'to' or 'pattern: permutation'");
        }
        if (app.find("pattern").isPresent() && hosts.size() < 2) {
            throw app.require("hosts").error("a permutation needs two hosts or more");
        }
        List<NodeSpec> receivers =
                app.find("to").map(selectors::hosts).orElseGet(() -> Placements.permutation(hosts, seed, name));
        WriteBandwidth.Settings settings = new WriteBandwidth.Settings(
                listeningPort(app, name, receivers, PERFTEST_PORT),
                size(app, "bytes", Long.MAX_VALUE, 2_000_000),
                (int) size(app, "size", 1 << 30, 65_536),
                app.integer("tx_depth", 1, Device.MAX_QUEUE_DEPTH, 128),
                activeQp(app),
                backoff(app, 10 * MILLISECOND));
        return Placements.writers(hosts, receivers, settings);
    }

    private int listeningPort(Section app, String name, List<NodeSpec> hosts, int fallback) {
        int port = app.integer("port", 1, 0xffff, fallback);
        for (NodeSpec host : hosts) {
            String other = listeners.put(host.name() + ":" + port, name);
            if (other != null) {
                throw app.orEmpty("port")
                        .error("the app '%s' already listens on port %s of %s".formatted(other, port, host.name()));
            }
        }
        return port;
    }

    private static long size(Section app, String key, long max, long fallback) {
        long size = app.find(key).map(value -> value.parse(Units::bytes)).orElse(fallback);
        if (size < 1 || size > max) {
            throw app.require(key).error(size < 1 ? "must be above 0" : "must be at most " + max + " bytes");
        }
        return size;
    }

    private QpOptions activeQp(Section app) {
        return qp(app.orEmpty("qp").section("timeout", "retry_cnt", "rnr_retry", "min_rnr_timer"));
    }

    private QpOptions qp(Section qp) {
        OptionalInt timeout = qp.optionalInteger("timeout", 0, 31);
        if (timeout.orElse(0) > 0) {
            advice.checkTimeout(qp.require("timeout"), (4096 * NANOSECOND) << timeout.getAsInt());
        }
        return new QpOptions(
                timeout,
                qp.integer("retry_cnt", 0, 7, 7),
                qp.integer("rnr_retry", 0, 7, 7),
                qp.optionalInteger("min_rnr_timer", 0, 31));
    }

    private static Backoff backoff(Section app, long defaultDelay) {
        Section policy = app.orEmpty("reconnect").section("delay", "backoff", "max_delay", "jitter", "attempts");
        long delay = policy.time("delay", defaultDelay);
        Backoff.Jitter jitter = Backoff.Jitter.PROPORTIONAL;
        double spread = 0;
        Optional<Setting> given = policy.find("jitter");
        if (given.isPresent() && Character.isLetter(given.get().text().charAt(0))) {
            jitter = given.get().choice(List.of("full", "decorrelated")).equals("full")
                    ? Backoff.Jitter.FULL
                    : Backoff.Jitter.DECORRELATED;
        } else {
            spread = policy.number("jitter", 0, 1, 0);
        }
        return new Backoff(
                delay,
                policy.number("backoff", 1, 1000, 1),
                policy.time("max_delay", Math.max(delay, 60 * SECOND)),
                jitter,
                spread,
                policy.find("attempts")
                        .map(value -> value.integer(0, Long.MAX_VALUE))
                        .orElse(Long.MAX_VALUE));
    }
}
