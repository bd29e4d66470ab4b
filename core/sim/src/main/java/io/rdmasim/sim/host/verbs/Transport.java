package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The protocol behind a queue pair. One is made on entering RTR, and lives until RESET. */
public interface Transport {
    /** The queue pair has entered RTS from RTR. */
    void startSending();

    /** A request has joined the send queue. */
    void posted(SendWqe wqe);

    /** Sending may go on after SQD or SQE. */
    void resume();

    /** The alternate path has become the primary one. */
    void migrated();

    /** Handles a packet. Returns why it was dropped, or null if it was not. */
    @Nullable
    DropReason receive(Packet packet);

    /** Describes what the transport is waiting for, and until when. The text is empty if it is not waiting. */
    String describe();

    /** Returns what the oldest request waits for. Without acknowledgements, that can only be the port. */
    default WaitEvent.Awaited awaited(SendWqe oldest) {
        return WaitEvent.Awaited.PORT;
    }

    /** Records what the transport would otherwise record when it stops. */
    default void runEnds() {}

    /** The queue pair has entered ERR or RESET, or is gone. */
    void stop();
}
