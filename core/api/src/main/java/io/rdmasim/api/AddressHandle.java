package io.rdmasim.api;

/** ibv_ah. */
public interface AddressHandle {
    void destroy();
}
