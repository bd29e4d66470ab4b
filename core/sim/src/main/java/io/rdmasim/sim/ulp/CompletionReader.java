package io.rdmasim.sim.ulp;

import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.WorkCompletion;
import java.util.function.Consumer;

/** A completion queue whose entries go to one handler as they come. */
public final class CompletionReader {
    private final CompletionChannel channel;
    private final CompletionQueue cq;
    private final Consumer<WorkCompletion> handler;
    private boolean closed;

    public CompletionReader(Device device, int depth, Consumer<WorkCompletion> handler) {
        this.handler = handler;
        channel = device.createChannel(ready -> drain());
        cq = device.createCq(Math.min(depth, device.attributes().maxCqe()), channel);
        cq.requestNotify();
    }

    public CompletionQueue cq() {
        return cq;
    }

    /** After its queue pairs have been destroyed. What is unread is lost. */
    public void close() {
        closed = true;
        cq.destroy();
        channel.destroy();
    }

    private void drain() {
        cq.requestNotify();
        for (WorkCompletion next = cq.poll(); next != null; next = closed ? null : cq.poll()) {
            handler.accept(next);
        }
    }
}
