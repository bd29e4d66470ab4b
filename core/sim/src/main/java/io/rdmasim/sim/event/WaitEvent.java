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
            meaning = "At the end of the run, an app has a job that it has not finished, or an operation that"
                    + " has stalled. `idle_since_ns` is when that operation began, or else when the app last"
                    + " finished one.")
    record Work(
            long time,
            int node,
            int app,
            String name,
            boolean running,
            @As(Unit.TIME) long idleSince) implements WaitEvent {}

    @Kind(
            name = "waiting.qp",
            meaning = "At the end of the run, a queue pair is waiting, with `requests` requests outstanding."
                    + " `awaits` says what it has been waiting for since `idle_since_ns`. `app` is -1 for a"
                    + " driver that serves the whole machine.")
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

    @Kind(
            name = "waiting.id",
            meaning = "At the end of the run, an attempt to connect has lasted for 100 ms or more. `awaits`"
                    + " says what it is waiting for.")
    record Id(long time, int node, int app, Step awaits, Side side) implements WaitEvent, SideEvent {}

    @Kind(
            name = "waiting.writer",
            meaning = "An SDP writer has slept for 100 ms or more when its socket is closed or the run ends. It"
                    + " has `credits` credits and `free` bytes of buffer. `held` bytes belong to `unsignalled`"
                    + " sends that were delivered without a completion, and `due` sends have yet to be posted or"
                    + " to complete.")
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
