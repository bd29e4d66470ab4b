package io.rdmasim.sim.event;

/** What is still waiting when the run ends. A node that has nothing waiting records none of these. */
public sealed interface WaitEvent extends Event {

    /** What a queue pair waits for. */
    enum Awaited {
        /** Its oldest request has been sent, and is not answered. */
        RESPONSE,
        /** The peer has answered its oldest request with an RNR NAK. */
        RECEIVER,
        /** Its oldest request has not left the adapter. */
        PORT,
        /** Its oldest request is a READ or an atomic, and its max_rd_atomic is 0. */
        READ_DEPTH,
        /** It has nothing to send, and has receives posted. */
        MESSAGE
    }

    /** What an id waits for. */
    enum Step {
        ADDRESS,
        ROUTE,
        REPLY
    }

    @Kind(
            name = "waiting.work",
            meaning =
                    "At the end, an app has a job that it has not finished, or an operation that has long been waiting."
                            + " `idle_since` is when that operation began, or else when the app last finished one.")
    record Work(
            long time,
            int node,
            int app,
            String name,
            boolean running,
            @As(Unit.TIME) long idleSince) implements WaitEvent {}

    @Kind(
            name = "waiting.qp",
            meaning =
                    "At the end, a queue pair has `requests` outstanding, and has waited for `awaits` from `idle_since`."
                            + " `app` is -1 for a driver that serves the whole machine.")
    record QueuePair(
            long time,
            int node,
            int app,
            int port,
            boolean reliable,
            Awaited awaits,
            int requests,
            @As(Unit.TIME) long idleSince,
            Side side)
            implements WaitEvent, SideEvent {}

    @Kind(name = "waiting.id", meaning = "At the end, an attempt to connect has long been waiting for `awaits`.")
    record Id(long time, int node, int app, Step awaits, Side side) implements WaitEvent, SideEvent {}

    @Kind(
            name = "waiting.writer",
            meaning =
                    "An SDP writer has long been asleep when its socket is closed or the run ends. It has `credits` and `free`"
                            + " bytes, `unsignalled` delivered sends hold `held` bytes, and `due` sends are still to be posted or to complete.")
    record Writer(
            long time,
            int node,
            @As(Unit.TIME) long idle,
            long credits,
            long free,
            long held,
            long unsignalled,
            long due,
            Side side)
            implements WaitEvent, SideEvent {}
}
