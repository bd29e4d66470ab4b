package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.ulp.nvmeof.NvmeTarget;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;

/** The NVMe-oF target. */
public record NvmeofTargetSpec(
        @Key(fallback = "4420", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(
                min = 1,
                max = MAX_SUBSYSTEMS,
                absent = "the host app's, or `1`",
                doc = "How many subsystems each target has.")
        OptionalInt subsystems,

        @Key(
                fallback = "100",
                min = 1,
                doc = "How many connect requests may wait for the target's next poll. The default is SPDK's.")
        int backlog,

        @Key(fallback = "100us", unit = Unit.TIME, doc = "How long each command takes.")
        long ioTime,

        @Key(
                fallback = "0",
                min = 0,
                max = 32_767,
                doc = "The depth of a receive queue that all connections share. With `0` each connection has its"
                        + " own.")
        int srqDepth)
        implements AppKind {
    static final int MAX_SUBSYSTEMS = 4096;

    @Override
    public String description() {
        return "serves subsystems to `nvmeof-host`, on each of its machine's adapters.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        NvmeTarget.Settings settings = new NvmeTarget.Settings(
                app.listen(app.adapters().stream().flatMap(List::stream).toList(), AppResolver.PortSpace.RDMA_CM, port),
                backlog,
                agreed(subsystems, app, NvmeofHostSpec.class, NvmeofHostSpec::subsystems),
                ioTime,
                srqDepth);
        return Placements.eachMachine(
                app.adapters(), (process, adapters) -> new NvmeTarget(process, settings, Rails.names(adapters)));
    }

    /** Returns the number of subsystems: this app's own, or else the first that an app of the other side gives, or 1. */
    static <T> int agreed(OptionalInt own, AppResolver app, Class<T> otherSide, Function<T, OptionalInt> theirs) {
        return own.orElse(app.allApps().stream()
                .filter(otherSide::isInstance)
                .map(otherSide::cast)
                .map(theirs)
                .flatMapToInt(OptionalInt::stream)
                .findFirst()
                .orElse(1));
    }
}
