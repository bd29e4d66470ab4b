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
            meaning =
                    "A requester that has moved much or waited long ends, or the run does. Between `first` and `last` it had"
                            + " requests outstanding for `busy`, and its port could have carried their bytes in `at_line_rate`. `fetched`"
                            + " of the bytes were read. `round_trips` is 0 unless READs had to wait for `read_depth`.")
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
            meaning =
                    "A port has been paused, or without credit, from `since` until now. It holds packets that came in by"
                            + " `from_port`, which is 0 on an adapter. There is one event for each such port.")
    record Blocked(
            long time,
            int node,
            int port,
            int fromPort,
            boolean paused,
            @As(Unit.TIME) long since) implements FlowEvent {}

    @Kind(
            name = "port.congested",
            meaning =
                    "Between `since` and `until` a port was paused or without credit for `blocked` in all, and `packets` from"
                            + " `from_port` joined a long queue at it. It is recorded when the next such period begins, or the run ends.")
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
            meaning =
                    "Between `since` and `until` a switch's port marked this many `packets` from one host to another. It is recorded when the run ends.")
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
            meaning =
                    "Between `since` and `until` a queue pair got this many `cnps`, and DCQCN held its packets back for `held` in all. It is recorded when the run ends.")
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
            meaning = "From `since` until now, a switch's port has run at half the rate of its like, or less.")
    record SlowLink(
            long time,
            int node,
            int port,
            long mbps,
            long usualMbps,
            @As(Unit.TIME) long since) implements FlowEvent {}
}
