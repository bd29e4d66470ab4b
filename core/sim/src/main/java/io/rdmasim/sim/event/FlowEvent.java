package io.rdmasim.sim.event;

/** Where the time of a transfer went, and where flow control held packets up. */
public sealed interface FlowEvent extends Event {

    /** The time that a requester has lost. {@code roundTrips} is the least time that its READs need at their depth. */
    record Losses(
            int timeouts,
            @As(Unit.TIME) long inTimeouts,
            int rnrWaits,
            @As(Unit.TIME) long inRnrWaits,
            long packets,
            long resent,
            int readDepth,
            @As(Unit.TIME) long roundTrips) {}

    @Kind(
            name = "rc.transfer",
            meaning = "This sums up a requester's work when its queue pair or the run ends, if it has moved at"
                    + " least 1 MiB or lost at least 1 ms. Between `first_ns` and `last_ns` it had requests"
                    + " outstanding for `busy_ns`, and its port could have carried their `bytes` in"
                    + " `at_line_rate_ns`. `fetched` is the part of the bytes that it read. `round_trips_ns` is"
                    + " 0 unless its READs were limited by `read_depth`, and is then the least time that they"
                    + " needed at that depth.")
    record Transfer(
            long time,
            int node,
            int port,
            long bytes,
            long fetched,
            @As(Unit.TIME) long first,
            @As(Unit.TIME) long last,
            @As(Unit.TIME) long busy,
            @As(Unit.TIME) long atLineRate,
            Losses losses,
            Side side)
            implements FlowEvent, SideEvent {}

    @Kind(
            name = "port.blocked",
            meaning = "A port has been paused, or without credit, from `since_ns` until now. The packets that"
                    + " wait at it came in by `from_port`, which is 0 on an adapter. There is one event for each"
                    + " port that they came in by.")
    record Blocked(
            long time,
            int node,
            int port,
            int fromPort,
            boolean paused,
            @As(Unit.TIME) long since) implements FlowEvent {}

    @Kind(
            name = "port.congested",
            meaning = "This sums up a period of congestion at a port, from `since_ns` to `until_ns`. The port"
                    + " was paused or without credit for `blocked_ns` in all, and `packets` packets from"
                    + " `from_port` joined a long queue at it. It is recorded when the next such period begins,"
                    + " or when the run ends.")
    record Congested(
            long time,
            int node,
            int port,
            int fromPort,
            long packets,
            boolean paused,
            @As(Unit.TIME) long blocked,
            @As(Unit.TIME) long since,
            @As(Unit.TIME) long until)
            implements FlowEvent {}

    @Kind(
            name = "ecn.marks",
            meaning = "This counts the `packets` from one host to another that a switch's port marked between"
                    + " `since_ns` and `until_ns`. It is recorded when the run ends.")
    record Marks(
            long time,
            int node,
            int port,
            @As(Unit.ADDRESS) long from,
            @As(Unit.ADDRESS) long to,
            long packets,
            @As(Unit.TIME) long since,
            @As(Unit.TIME) long until)
            implements FlowEvent {}

    @Kind(
            name = "dcqcn.limited",
            meaning = "This sums up how DCQCN slowed a queue pair between `since_ns` and `until_ns`. It got"
                    + " `cnps` CNPs, and its packets were held back for `held_ns` in all. It is recorded when"
                    + " the run ends.")
    record RateLimited(
            long time,
            int node,
            int qpn,
            long cnps,
            @As(Unit.TIME) long held,
            @As(Unit.TIME) long since,
            @As(Unit.TIME) long until)
            implements FlowEvent {}

    @Kind(
            name = "port.slow",
            meaning = "From `since_ns` until now, a switch's port has run at `mbps`. That is at most half of"
                    + " `usual_mbps`, the rate of the switch's comparable ports.")
    record SlowLink(
            long time,
            int node,
            int port,
            long mbps,
            long usualMbps,
            @As(Unit.TIME) long since) implements FlowEvent {}
}
