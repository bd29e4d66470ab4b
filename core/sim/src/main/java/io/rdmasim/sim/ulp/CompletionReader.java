package io.rdmasim.sim.ulp;

import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.verbs.VerbsContext;
import java.util.function.Consumer;
import java.util.function.Function;

/** A completion queue whose entries go to one handler as they come. */
public final class CompletionReader {
    private final VerbsContext device;
    private final CompletionChannel channel;
    private final CompletionQueue cq;
    private final Consumer<WorkCompletion> handler;
    private boolean closed;

    public CompletionReader(Device device, int depth, Consumer<WorkCompletion> handler) {
        this.device = (VerbsContext) device;
        this.handler = handler;
        channel = device.createChannel(ready -> drain());
        cq = device.createCq(Math.min(depth, device.attributes().maxCqe()), channel);
        cq.requestNotify();
    }

    public CompletionQueue cq() {
        return cq;
    }

    /** Creates the only QP that uses this CQ. If {@code create} throws, the CQ is destroyed too. */
    public QueuePair createSoleQp(Function<CompletionQueue, QueuePair> create) {
        try {
            return create.apply(cq);
        } catch (RdmaException refused) {
            close();
            throw refused;
        }
    }

    /** Destroys the CQ, discarding its unread completions. Its QPs must have been destroyed first. */
    public void close() {
        closed = true;
        cq.destroy();
        channel.destroy();
    }

    /**
     * Passes the completions to the handler. They are discarded if the adapter has been removed, because the handler
     * could not post anything.
     */
    private void drain() {
        if (device.isClosed()) {
            return;
        }
        cq.requestNotify();
        for (WorkCompletion next = cq.poll(); next != null; next = closed ? null : cq.poll()) {
            handler.accept(next);
        }
    }
}
