package io.rdmasim.api;

/** ibv_comp_channel: wakes the process for the completion queues that were made with it. */
public interface CompletionChannel {
    /** EBUSY while a completion queue uses it. */
    void destroy();
}
