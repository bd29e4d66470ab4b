package io.rdmasim.sim.event;

import io.rdmasim.sim.wire.SmInfo;

/** What subnet managers and their administrators did. */
public sealed interface SubnetEvent extends Event {
    /** What becomes of a query that is not answered soon. */
    enum QueryOutcome {
        NOT_READY,
        SHED,
        LATE
    }

    /** Why the administrator has no path. */
    enum PathGap {
        UNKNOWN_SOURCE,
        UNKNOWN_DESTINATION,
        NO_PARTITION,
        NO_ROUTE
    }

    @Kind(name = "sm.start", meaning = "A subnet manager's process starts.")
    record ManagerStarted(long time, int node) implements SubnetEvent {}

    @Kind(
            name = "sa.no_path",
            meaning = "The subnet administrator answers that it has no path from `peer` to the port `guid`.")
    record NoPath(
            long time,
            int node,
            PathGap why,
            @As(Unit.ADDRESS) long peer,
            long guid) implements SubnetEvent {}

    @Kind(name = "sm.trap", meaning = "A subnet manager receives a trap.")
    record Trap(long time, int node, int fromLid, int trap) implements SubnetEvent {}

    @Kind(name = "sm.sweep", meaning = "A master finishes a sweep.")
    record Sweep(long time, int node, int switches, int lids, int failedSmps) implements SubnetEvent {}

    @Kind(name = "sm.state", meaning = "A subnet manager enters a state.")
    record ManagerStateChanged(long time, int node, SmInfo.State state) implements SubnetEvent {}

    @Kind(name = "sm.fallback", meaning = "A routing engine cannot route the fabric, and min-hop takes over.")
    record RoutingFallback(
            long time, int node, @Named("from") String engine) implements SubnetEvent {}

    @Kind(
            name = "sa.behind",
            meaning = "The subnet administrator is not ready for a query, drops it under load, or will answer"
                    + " it late. `query` says which.")
    record SaBehind(
            long time,
            int node,
            QueryOutcome query,
            @As(Unit.ADDRESS) long peer,
            int queue,
            @Named("wait") @As(Unit.TIME) long expectedWait)
            implements SubnetEvent {}
}
