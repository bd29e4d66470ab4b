package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** ibv_cq. */
public interface CompletionQueue {
    /** The oldest completion, or null if there is none. */
    @Nullable
    WorkCompletion poll();

    void requestNotify();
}
