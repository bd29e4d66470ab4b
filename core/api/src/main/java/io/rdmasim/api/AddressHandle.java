package io.rdmasim.api;

/** ibv_ah. */
public interface AddressHandle {
    /**
     * ibv_destroy_ah.
     *
     * @throws RdmaException EINVAL if it was destroyed already
     */
    void destroy();
}
