package io.rdmasim.sim.apps;

import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.WorkCompletion;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The completion queue of one queue pair. It is polled two entries at a time, and its owner gets every completion,
 * including errors.
 */
final class OwnQueue {
    final CompletionQueue cq;

    private final Consumer<WorkCompletion> owner;
    private int lastPolled;
    private boolean closed;

    OwnQueue(Device device, int depth, Consumer<WorkCompletion> owner) {
        this.owner = owner;
        cq = device.createPolledCq(Math.min(depth, device.attributes().maxCqe()), this::drain);
    }

    /** Returns how many completions the last poll gave. */
    int lastPolled() {
        return lastPolled;
    }

    void close() {
        closed = true;
        cq.destroy();
    }

    private void drain(CompletionQueue ready) {

        do {
            WorkCompletion first = ready.poll();
            WorkCompletion second = first == null ? null : ready.poll();
            lastPolled = first == null ? 0 : second == null ? 1 : 2;
            deliver(first);
            deliver(second);
        } while (lastPolled == 2 && !closed);
    }

    private void deliver(@Nullable WorkCompletion completion) {
        if (completion != null && !closed) {
            owner.accept(completion);
        }
    }
}
