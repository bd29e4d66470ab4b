package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** ibv_cq. */
public interface CompletionQueue {
    /** How many entries it holds, which may be more than was asked for. One more is an overrun. */
    int depth();

    /**
     * ibv_poll_cq: takes the oldest completion, or gives null if there is none.
     *
     * @throws RdmaException EINVAL if the queue was destroyed
     */
    @Nullable
    WorkCompletion poll();

    /** Asks for one event on the queue's channel, when the next completion arrives. Those already there raise none. */
    void requestNotify();

    /** As {@link #requestNotify}, but only for a failure or the receipt of a solicited message. */
    void requestSolicitedNotify();

    /**
     * ibv_destroy_cq.
     *
     * @throws RdmaException EBUSY while a queue pair uses it; EINVAL if it was destroyed already
     */
    void destroy();
}
