package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WcStatus;
import org.jspecify.annotations.Nullable;

/** An entry of a send queue. The transport numbers its packets, counting on from the queue pair's first. */
public final class SendWqe {
    public final SendRequest request;
    public long firstPacket;
    public long lastPacket;

    /** Set if it cannot be sent. It completes with this once everything before it has. */
    public @Nullable WcStatus localError;

    @Nullable
    SendWqe next;

    SendWqe(SendRequest request) {
        this.request = request;
    }

    public @Nullable SendWqe next() {
        return next;
    }
}
