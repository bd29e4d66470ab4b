package io.rdmasim.sim.scenario.app;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.ulp.nvmeof.NvmeHost;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The NVMe-oF host. Its keys have nvme-cli's and fio's names. */
public record NvmeofHostSpec(
        @Key(unit = Unit.HOSTS, doc = "The targets.") Selector to,

        @Key(fallback = "4420", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(
                min = 1,
                max = NvmeofTargetSpec.MAX_SUBSYSTEMS,
                absent = "the target app's, or `1`",
                doc = "How many subsystems each target has.")
        OptionalInt subsystems,

        @Key(
                fallback = "1",
                min = 1,
                doc = "How many targets hold the same subsystems. With `2`, the first two targets form a pair,"
                        + " and so do the next two. A host with several adapters has [a path from"
                        + " each](protocols.md#two-fabrics) to each of those targets.")
        int paths,

        @Key(
                fallback = "numa",
                doc =
                        "With `numa`, I/O stays on one path until that fails. With `round-robin`, it takes the live paths in turn.")
        NvmeHost.IoPolicy iopolicy,

        @Key(fallback = "1", min = 1, max = 127, doc = "How many I/O queues each controller has.")
        int nrIoQueues,

        @Key(fallback = "5s", unit = Unit.TIME_OR_OFF, doc = "The keep-alive timeout of each controller.")
        long keepAliveTmo,

        @Key(
                fallback = "600s",
                unit = Unit.TIME_OR_OFF,
                doc = "How long the host tries to reconnect a lost controller before it removes it.")
        long ctrlLossTmo,

        @Key(
                fallback = "off",
                unit = Unit.TIME_OR_OFF,
                doc = "How long I/O waits for a lost controller before it fails.")
        long fastIoFailTmo,

        @Key(
                fallback = "10s",
                unit = Unit.TIME,
                min = 1,
                doc = "The wait before an attempt to reconnect, unless `reconnect` has a `delay` of its own.")
        long reconnectDelay,

        @Key(doc = ReconnectSpec.DOC) ReconnectSpec reconnect,

        @Key(fallback = "randrw", doc = "Whether the I/O reads, writes or does both, as in fio.")
        Workload rw,

        @Key(
                fallback = "4KiB",
                unit = Unit.BYTES,
                min = SECTOR,
                max = 1 << 22,
                doc = "The size of each I/O, a multiple of 512 bytes.")
        int bs,

        @Key(
                fallback = "1",
                min = 0,
                max = NvmeHost.MOST_IN_FLIGHT,
                doc = "How many I/Os may be in flight on each namespace. With `0` there is no I/O.")
        int iodepth,

        @Key(
                fallback = "100",
                min = 0,
                doc = "The most I/Os in a second on each namespace. With `0` there is no limit.")
        int rateIops,

        @Key(doc = "Takes `timeout` and `traffic_class` of [`qp`](#qp).")
        QueueQp qp)
        implements AppKind {
    private static final int SECTOR = 512;

    /** The driver fixes the other attributes of its queue pairs. */
    public record QueueQp(
            @Inline QpSpec.AckTimeout ack, @Inline QpSpec.Qos qos) {}

    /** fio's names for random I/O. */
    public enum Workload {
        RANDRW,
        RANDREAD,
        RANDWRITE
    }

    @Override
    public String description() {
        return "connects to every subsystem of every target, and runs random I/O on each namespace.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        Predicate<AppKind> serves = other -> other instanceof NvmeofTargetSpec target && target.port() == port;
        List<List<NodeSpec>> targets = app.serverAdapters(to, serves);
        app.within("paths", paths, 1, targets.size(), "the number of targets");
        if (targets.size() % paths != 0) {
            throw app.error("paths", "the %s targets do not make groups of %s".formatted(targets.size(), paths));
        }
        int count = NvmeofTargetSpec.agreed(subsystems, app, NvmeofTargetSpec.class, NvmeofTargetSpec::subsystems);
        app.reserve((long) targets.size() * Rails.most(app.adapters()) * count * (nrIoQueues + 1));
        app.connect(
                new AppResolver.Connections(app.servers(to, serves), targets.size(), AppResolver.PortSpace.RDMA_CM));
        NvmeHost.Settings settings = new NvmeHost.Settings(
                port,
                count,
                paths,
                iopolicy,
                nrIoQueues,
                qp.ack.checked(app),
                qp.qos.trafficClass(),
                timers(app),
                load(app));
        Rails rails = new Rails(app.fabric().topology());
        return Placements.eachMachine(
                app.adapters(),
                (process, own) -> new NvmeHost(
                        process,
                        settings,
                        targets.stream()
                                .map(target -> rails.between(own, target))
                                .toList()));
    }

    @Override
    public boolean retune(App running, Supplier<App> changed) {
        if (running instanceof NvmeHost old && changed.get() instanceof NvmeHost next) {
            old.retune(next);
            return true;
        }
        return false;
    }

    private NvmeHost.Timers timers(Source source) {
        long keepAlive = keepAliveTmo == Time.NEVER ? 0 : keepAliveTmo;
        // The Connect command carries this timeout in milliseconds.
        if (keepAlive > 0 && keepAlive < MILLISECOND) {
            throw source.error("keep_alive_tmo", "must be at least 1ms, or off");
        }
        Backoff backoff = reconnect.withUsualDelay(reconnectDelay);
        return new NvmeHost.Timers(backoff::waitBefore, backoff.attempts(), ctrlLossTmo, fastIoFailTmo, keepAlive);
    }

    private NvmeHost.Load load(Source source) {
        if (bs % SECTOR != 0) {
            throw source.error("bs", "must be a multiple of " + SECTOR + " bytes");
        }
        double writeShare = switch (rw) {
            case RANDRW -> 0.5;
            case RANDREAD -> 0;
            case RANDWRITE -> 1;
        };
        return new NvmeHost.Load(iodepth, bs, rateIops == 0 ? 0 : SECOND / rateIops, writeShare);
    }
}
