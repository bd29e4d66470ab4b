package io.rdmasim.sim.event;

/** Troubles of the reliable transport. */
public sealed interface RcEvent extends Event {
    /** Why a responder fails a request. */
    enum Refusal {
        INVALID_REQUEST,
        ACCESS_VIOLATION,
        RECEIVE_TOO_SMALL,
        RECEIVE_NOT_WRITABLE,
        RECEIVE_UNUSABLE,
        COMPLETION_LOST
    }

    /** A requester that cannot get past one packet. */
    sealed interface Stuck extends RcEvent, SideEvent, FailureEvent {
        int psn();

        /** How many times it has sent the packet. */
        int sent();

        long waited();

        /** Whether its last try was answered by an RNR NAK, and not by silence. */
        boolean rnr();
    }

    @Kind(
            name = "rc.stall",
            meaning = "A requester has been stuck at one PSN for 100 ms or more. `rnr` is 1 if its last try got"
                    + " an RNR NAK.")
    record Stall(
            long time,
            int node,
            int psn,
            int sent,
            @As(Unit.TIME) long waited,
            boolean rnr,
            Side side) implements Stuck {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "rc.retries_spent",
            meaning = "A requester runs out of retries for the packet `psn`, which it has sent `sent` times."
                    + " `rnr` is 1 if its last try got an RNR NAK.")
    record RetriesSpent(
            long time,
            int node,
            int psn,
            int sent,
            @As(Unit.TIME) long waited,
            boolean rnr,
            Side side) implements Stuck {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "rc.timer",
            meaning = "A quirk has changed a requester's ACK timer. Its first timeout came after `used_ns`,"
                    + " although its `timeout` attribute stands for `asked_ns`.")
    record AckTimer(
            long time,
            int node,
            @As(Unit.TIME) long asked,
            @As(Unit.TIME) long used,
            Side side) implements RcEvent, SideEvent {}

    @Kind(name = "rc.not_ready", meaning = "A responder has no receive posted, and sends an RNR NAK.")
    record NotReady(
            long time,
            int node,
            int srq,
            int timer,
            @Named("wait") @As(Unit.TIME) long rnrWait,
            Side side) implements RcEvent, SideEvent {}

    @Kind(
            name = "rc.refused",
            meaning = "A responder cannot carry out a request. `last` is 1 for the last packet of a message.")
    record RequestRefused(long time, int node, Refusal verdict, int psn, int bytes, int mtu, boolean last, Side side)
            implements RcEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "rc.timeout",
            recorded = Recorded.WHEN_TRACED,
            meaning = "A requester's acknowledgement timer expires.")
    record AckTimeout(long time, int node, int qpn, int psn) implements RcEvent {}
}
