package io.rdmasim.api;

/** ibv_mw: remote access to part of a region, under a key of its own. {@link SendRequest#bind} sets it up. */
public interface MemoryWindow {
    /** ibv_mw_type. */
    enum Type {
        /** Serves every queue pair of its domain. It is revoked by binding it again, to no bytes if need be. */
        TYPE_1,
        /** Serves only the queue pair that bound it. It must be invalidated, by either side, before the next bind. */
        TYPE_2
    }

    /** The window's key. It changes when a bind is posted, and is valid once that has been carried out. */
    int rkey();

    /**
     * ibv_dealloc_mw. It unbinds the window too.
     *
     * @throws RdmaException EINVAL if it was deallocated already
     */
    void deallocate();
}
