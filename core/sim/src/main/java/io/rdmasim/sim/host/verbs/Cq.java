package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.os.AppThread;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A completion queue. */
final class Cq implements CompletionQueue {
    private final ArrayDeque<WorkCompletion> entries = new ArrayDeque<>();
    private final int depth;
    private final AppThread thread;
    private final Runnable onEvent;
    private boolean armed;

    Cq(int depth, AppThread thread, Runnable onEvent) {
        this.depth = depth;
        this.thread = thread;
        this.onEvent = onEvent;
    }

    @Override
    public @Nullable WorkCompletion poll() {
        return entries.poll();
    }

    @Override
    public void requestNotify() {
        armed = true;
    }

    /** False if the queue is full, and the completion lost. */
    boolean offer(WorkCompletion completion) {
        if (entries.size() == depth) {
            return false;
        }
        entries.add(completion);
        if (armed) {
            armed = false;
            thread.post(onEvent);
        }
        return true;
    }
}
