package io.rdmasim.sim.event;

/** What a fault of the scenario did on a node. */
public sealed interface FaultEvent extends Event {
    /** The fault's place in the scenario's list. */
    int fault();

    /** What the scenario calls it, under {@code do}. */
    String action();

    FaultEffect effect();

    @Kind(name = "fault.begin", meaning = "A fault begins on one of its targets.")
    record Begin(
            long time,
            int node,
            int fault,
            @Named("do") String action,
            @Unlisted FaultEffect effect) implements FaultEvent {}

    @Kind(name = "fault.end", meaning = "A fault ends on one of its targets.")
    record End(
            long time,
            int node,
            int fault,
            @Named("do") String action,
            @Unlisted FaultEffect effect) implements FaultEvent {}

    @Kind(name = "link.cut", meaning = "A fault cuts the link of a port.")
    record LinkCut(
            long time,
            int node,
            int fault,
            @Named("do") String action,
            @Unlisted FaultEffect effect,
            int port) implements FaultEvent {}

    @Kind(name = "link.released", meaning = "A fault that had cut the link of a port releases it.")
    record LinkReleased(
            long time,
            int node,
            int fault,
            @Named("do") String action,
            @Unlisted FaultEffect effect,
            int port) implements FaultEvent {}
}
