package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** ibv_cq. */
public interface CompletionQueue {
    /** How many entries it holds, which may be more than was asked for. One more is an overrun. */
    int depth();

    /** The oldest completion, or null if there is none. */
    @Nullable
    WorkCompletion poll();

    /** Asks for one event on the queue's channel, when the next completion arrives. Those already there raise none. */
    void requestNotify();

    /** The same, but only for a failure or the receipt of a solicited message. */
    void requestSolicitedNotify();

    /** EBUSY while a queue pair uses it. */
    void destroy();
}
