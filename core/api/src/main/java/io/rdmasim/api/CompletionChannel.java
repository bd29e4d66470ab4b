package io.rdmasim.api;

/** ibv_comp_channel: wakes the process for the completion queues that were made with it. */
public interface CompletionChannel {
    /**
     * ibv_destroy_comp_channel.
     *
     * @throws RdmaException EBUSY while a completion queue uses it; EINVAL if it was destroyed already
     */
    void destroy();
}
