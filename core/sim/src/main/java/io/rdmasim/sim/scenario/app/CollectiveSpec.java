package io.rdmasim.sim.scenario.app;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.ulp.collective.CollectiveJob;
import io.rdmasim.sim.ulp.collective.CollectiveOp;
import io.rdmasim.sim.ulp.collective.Ranks;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;

/** The keys of {@code app: collective}. */
public record CollectiveSpec(
        @Key(fallback = "all-reduce", doc = "The operation of each step.")
        CollectiveOp op,

        @Key(
                fallback = "32MiB",
                unit = Unit.BYTES,
                min = 1,
                max = 1L << 40,
                doc =
                        "The size of each rank's whole buffer, as in nccl-tests. It is [rounded down](collectives.md#sizes) as there.")
        long size,

        @Key(fallback = "20", min = 1, max = 100_000, doc = "How many operations the job runs.")
        int steps,

        @Key(fallback = "0", unit = Unit.TIME, doc = "How long the ranks compute between two steps.")
        long compute,

        @Key(
                fallback = "abort",
                doc =
                        "What the job does when a queue pair fails or a machine is lost. With `reconnect` all ranks make new queue pairs, and repeat the step.")
        CollectiveJob.OnError onError,

        @Key(
                fallback = "false",
                doc = "Whether a ring crosses from one rail to another on its way from one machine to the next;"
                        + " see [the operations](collectives.md#the-operations).")
        boolean crossNic,

        @Key(
                fallback = "false",
                doc =
                        "Whether an all-to-all sends each block from the adapter on its destination's rail, as NCCL's PXN does.")
        boolean pxn,

        @Key(
                min = 1,
                max = 0xffff,
                absent = "29500 plus the app's place in the list",
                doc = "The TCP port at which the ranks meet on the first machine.")
        OptionalInt port,

        @Key(doc = QpSpec.DOC) QpSpec qp)
        implements AppKind {
    /** NCCL_IB_TIMEOUT. */
    private static final int TIMEOUT = 20;
    /** As in ncclIbQpRtr. */
    private static final int MIN_RNR_TIMER = 12;
    /** PyTorch's MASTER_PORT. */
    private static final int FIRST_PORT = 29_500;
    /** An all-to-all has two queue pairs for each pair of ranks on each side, which makes two million at this size. */
    private static final int MAX_ALL_TO_ALL_RANKS = 1024;

    @Override
    public String description() {
        return "runs [a collective operation](collectives.md) in steps, in the manner of NCCL, with one rank on each adapter.";
    }

    @Override
    public boolean usesManagementNetwork() {
        return true;
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        Ranks ranks = ranks(app);
        int meetAt = app.listen(
                List.of(ranks.adapter(0)), AppResolver.PortSpace.BY_HAND, port.orElse(FIRST_PORT + app.index()));
        CollectiveJob job = new CollectiveJob(
                app.index(),
                app.name(),
                ranks,
                op,
                roundedSize(app, ranks),
                steps,
                compute,
                onError,
                crossNic,
                pxn,
                meetAt,
                qpSettings(app));
        checkPattern(app, ranks);
        NavigableMap<Integer, Function<AppContext, App>> programs = new TreeMap<>();
        for (int machine = 0; machine < ranks.machines(); machine++) {
            programs.put(ranks.adapter(ranks.first(machine)).id(), new CollectiveJob.Part(job, machine));
        }
        return programs;
    }

    /** An adapter without a cable gets no rank, as NCCL uses none whose port is down. */
    private static Ranks ranks(AppResolver app) {
        Topology topology = app.fabric().topology();
        List<List<NodeSpec>> machines = new ArrayList<>();
        for (List<NodeSpec> adapters : app.adapters()) {
            List<NodeSpec> cabled = adapters.stream()
                    .filter(adapter -> !topology.cabledPorts(adapter.id()).isEmpty())
                    .toList();
            if (cabled.isEmpty()) {
                throw app.error("hosts", adapters.get(0).name() + " has no cable, so no rank can reach it");
            }
            machines.add(cabled);
        }
        if (machines.size() == 1) {
            app.warn("hosts", "all ranks are on one machine, so nothing crosses the fabric and the steps take no time");
        }
        return new Ranks(topology, machines);
    }

    private long roundedSize(AppResolver app, Ranks ranks) {
        long unit = op.sizeUnit(ranks.count());
        if (size < unit) {
            app.warn("size", "is rounded down to 0, as in nccl-tests; the least size that carries data is " + unit);
        }
        return size / unit * unit;
    }

    private void checkPattern(AppResolver app, Ranks ranks) {
        boolean pairwise = op == CollectiveOp.ALL_TO_ALL;
        if (pairwise ? crossNic : pxn) {
            // This is only a warning, so that a sweep can vary the operation.
            app.warn(pairwise ? "cross_nic" : "pxn", "has no effect on " + (pairwise ? "an all-to-all" : "a ring"));
        }
        if (pairwise && ranks.count() > MAX_ALL_TO_ALL_RANKS) {
            throw app.error(
                    "hosts",
                    "gives %s ranks, and the limit for an all-to-all is %s"
                            .formatted(ranks.count(), MAX_ALL_TO_ALL_RANKS));
        }
        long each = ranks.count() / ranks.machines();
        app.reserve(pairwise ? each * (ranks.count() - each) : each);
    }

    private CollectiveJob.QpSettings qpSettings(AppResolver app) {
        if (app.gives("qp.server_mtu")) {
            throw app.error("qp.server_mtu", "a collective has no server; give 'mtu'");
        }
        QpOptions options = qp.manual(app, OptionalInt.empty());
        QpOptions.Manual manual = requireNonNull(options.manual());
        return new CollectiveJob.QpSettings(
                options.timeout().orElse(TIMEOUT),
                options.retryCount(),
                options.rnrRetry(),
                options.minRnrTimer().orElse(MIN_RNR_TIMER),
                options.trafficClass(),
                manual.mtu(),
                manual.pkeyIndex(),
                manual.gidIndex());
    }
}
