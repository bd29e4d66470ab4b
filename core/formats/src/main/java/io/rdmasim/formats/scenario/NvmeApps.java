package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import io.rdmasim.sim.ulp.nvmeof.NvmeHost;
import io.rdmasim.sim.ulp.nvmeof.NvmeTarget;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads {@code nvmeof-host} and {@code nvmeof-target}, by nvme-cli's and fio's names. */
final class NvmeApps {
    private static final String HOST = "nvmeof-host";
    private static final String TARGET = "nvmeof-target";
    private static final int PORT = 4420;
    private static final int SPDK_ACCEPTOR_BACKLOG = 100;
    private static final int MAX_SUBSYSTEMS = 4096;
    private static final int SECTOR = 512;

    private final Peers peers;
    private final ConnectionReader connections;
    private final List<Setting> allApps;

    NvmeApps(Peers peers, ConnectionReader connections, List<Setting> allApps) {
        this.peers = peers;
        this.connections = connections;
        this.allApps = allApps;
    }

    void addTo(Map<String, AppReader.Kind> kinds) {
        kinds.put(
                HOST,
                new BuiltIn(
                        List.of(
                                "to",
                                "port",
                                "qp",
                                "subsystems",
                                "paths",
                                "nr_io_queues",
                                "keep_alive_tmo",
                                "reconnect_delay",
                                "reconnect",
                                "ctrl_loss_tmo",
                                "fast_io_fail_tmo",
                                "rw",
                                "bs",
                                "iodepth",
                                "rate_iops"),
                        this::host));
        kinds.put(TARGET, new BuiltIn(List.of("port", "backlog", "subsystems", "io_time", "srq_depth"), this::target));
    }

    private NavigableMap<Integer, Function<AppContext, App>> host(Section app, String name, List<NodeSpec> hosts) {
        List<String> targets = peers.to(app).stream().map(NodeSpec::name).toList();
        int paths = app.integer("paths", 1, targets.size(), 1);
        if (targets.size() % paths != 0) {
            throw app.require("paths")
                    .error("the %s targets do not make groups of %s".formatted(targets.size(), paths));
        }
        int subsystems = subsystems(app, TARGET);
        int queues = app.integer("nr_io_queues", 1, 127, 1);
        peers.connect(app, hosts, (long) targets.size() * subsystems * (queues + 1));
        NvmeHost.Settings settings = new NvmeHost.Settings(
                targets,
                app.integer("port", 1, 0xffff, PORT),
                subsystems,
                paths,
                queues,
                connections.ackTimeoutOnly(app),
                timers(app),
                load(app));
        return Placements.each(hosts, process -> new NvmeHost(process, settings));
    }

    private NavigableMap<Integer, Function<AppContext, App>> target(Section app, String name, List<NodeSpec> hosts) {
        NvmeTarget.Settings settings = new NvmeTarget.Settings(
                peers.listeningPort(app, name, hosts, PORT, Peers.Space.RDMA_CM),
                app.integer("backlog", 1, Integer.MAX_VALUE, SPDK_ACCEPTOR_BACKLOG),
                subsystems(app, HOST),
                app.time("io_time", 100 * MICROSECOND),
                app.integer("srq_depth", 0, 32_767, 0));
        return Placements.each(hosts, process -> new NvmeTarget(process, settings));
    }

    private static NvmeHost.Timers timers(Section app) {
        Backoff backoff = ConnectionReader.backoff(app, app.positiveTime("reconnect_delay", 10 * SECOND));
        long keepAlive = app.timeOrNever("keep_alive_tmo", 5 * SECOND);
        if (keepAlive > 0
                && keepAlive != Time.NEVER
                && (keepAlive < MILLISECOND || keepAlive / MILLISECOND > Integer.MAX_VALUE)) {
            throw app.require("keep_alive_tmo").error("must be from 1ms to 24 days, or off");
        }
        return new NvmeHost.Timers(
                backoff::waitBefore,
                backoff.attempts(),
                app.timeOrNever("ctrl_loss_tmo", 600 * SECOND),
                app.timeOrNever("fast_io_fail_tmo", Time.NEVER),
                keepAlive == Time.NEVER ? 0 : keepAlive);
    }

    private static NvmeHost.Load load(Section app) {
        int bytes = app.bytes("bs", SECTOR, 1 << 22, 4096);
        if (bytes % SECTOR != 0) {
            throw app.require("bs").error("must be a multiple of " + SECTOR + " bytes");
        }
        int rate = app.integer("rate_iops", 0, Integer.MAX_VALUE, 100);
        double writeShare = switch (app.choice("rw", "randrw", "randread", "randwrite")) {
            case "randread" -> 0;
            case "randwrite" -> 1;
            default -> 0.5;
        };
        return new NvmeHost.Load(
                app.integer("iodepth", 0, NvmeHost.MOST_IN_FLIGHT, 1),
                bytes,
                rate == 0 ? 0 : SECOND / rate,
                writeShare);
    }

    /** It is enough for one side to say how many. */
    private int subsystems(Section app, String otherSide) {
        return app.find("subsystems")
                .or(() -> allApps.stream()
                        .map(Setting::entries)
                        .filter(keys -> Optional.ofNullable(keys.get("app"))
                                .filter(kind -> kind.text().replace('_', '-').equalsIgnoreCase(otherSide))
                                .isPresent())
                        .flatMap(keys -> Stream.ofNullable(keys.get("subsystems")))
                        .findFirst())
                .map(value -> (int) value.integer(1, MAX_SUBSYSTEMS))
                .orElse(1);
    }
}
