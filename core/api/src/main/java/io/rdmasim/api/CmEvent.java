package io.rdmasim.api;

/** rdma_cm_event. {@code status} is 0, a negative errno, or for REJECTED the reason's number. */
@SuppressWarnings("ArrayRecordComponent") // The receiver's own copy, and never compared.
public record CmEvent(Type type, CmId id, int status, byte[] privateData) {

    /** rdma_cm_event_type. */
    public enum Type {
        ADDR_RESOLVED,
        ADDR_ERROR,
        ROUTE_RESOLVED,
        ROUTE_ERROR,
        CONNECT_REQUEST,
        CONNECT_ERROR,
        UNREACHABLE,
        REJECTED,
        ESTABLISHED,
        DISCONNECTED,
        TIMEWAIT_EXIT
    }
}
