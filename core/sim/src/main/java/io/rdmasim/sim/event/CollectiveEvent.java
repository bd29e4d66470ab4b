package io.rdmasim.sim.event;

/** What the machines of a collective job did. {@code app} is a place in the scenario's list, and steps count from 1. */
public sealed interface CollectiveEvent extends Event {
    /** What a stalled rank waits for. */
    enum Awaited {
        /** The acknowledgement of data that it has sent. */
        ACK,
        /** Room at the rank to which it sends. */
        CREDIT,
        /** Data from another rank. */
        DATA
    }

    /** Why a machine gives its queue pairs up. */
    enum Reason {
        COMPLETION_ERROR,
        CALL_FAILED,
        DEVICE_REMOVAL,
        /** The coordinator has told it of another machine's failure. */
        PEER_FAILED,
        /** Another machine's connection to the coordinator has ended. */
        PEER_LOST
    }

    int app();

    @Kind(
            name = "collective.init",
            meaning = "A machine starts its part of a collective job. `rank` is its lowest rank, and `peer` is"
                    + " the job's next machine.")
    record Init(
            long time,
            int node,
            int app,
            String name,
            int rank,
            int ranks,
            @As(Unit.ADDRESS) long peer) implements CollectiveEvent {}

    @Kind(
            name = "collective.connected",
            meaning = "All ranks of a job have connected their queue pairs, and go on with `step`.")
    record Connected(long time, int node, int app, int step) implements CollectiveEvent {}

    @Kind(
            name = "collective.stalled",
            meaning = "A rank has made no progress for 10 ms. `awaits` says what it has been waiting for from"
                    + " `peer_rank` since `idle_since_ns`.")
    record Stalled(
            long time,
            int node,
            int app,
            int step,
            int rank,
            Awaited awaits,
            int peerRank,
            @As(Unit.TIME) long idleSince,
            Side side)
            implements CollectiveEvent, SideEvent {}

    @Kind(name = "collective.resumed", meaning = "A rank that had stalled on this queue pair goes on.")
    record Resumed(long time, int node, int app, int step, int rank, int qpn) implements CollectiveEvent {}

    @Kind(
            name = "collective.failed",
            meaning =
                    "A machine gives up all its queue pairs of a job. `step` is 0 if it had not connected yet, and `aborts` is 0 if it will connect again.")
    record Failed(long time, int node, int app, int step, int rank, Reason why, boolean aborts, Side side)
            implements CollectiveEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }
}
