package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/**
 * rdma_cm_event.
 *
 * @param status 0 or a negative errno; for REJECTED the reason's number, and for a refused lookup its SIDR status
 * @param param what the peer sent, with responder resources and initiator depth as they apply to this side
 * @param datagrams where to send, after ESTABLISHED in the UDP port space and after MULTICAST_JOIN
 */
public record CmEvent(
        Type type,
        CmId id,
        int status,
        ConnParam param,
        @Nullable Destination datagrams) {
    /** rdma_cm_event_type, in the order of its numbers. */
    public enum Type {
        ADDR_RESOLVED,
        ADDR_ERROR,
        ROUTE_RESOLVED,
        ROUTE_ERROR,
        CONNECT_REQUEST,
        /** In place of ESTABLISHED on an id without a queue pair: ready your own, then call {@link CmId#establish}. */
        CONNECT_RESPONSE,
        CONNECT_ERROR,
        UNREACHABLE,
        REJECTED,
        ESTABLISHED,
        DISCONNECTED,
        /** All that is left to do with the id is to destroy it. */
        DEVICE_REMOVAL,
        MULTICAST_JOIN,
        MULTICAST_ERROR,
        ADDR_CHANGE,
        TIMEWAIT_EXIT
    }

    /** The whole field of the message, so padded with zeros. */
    public byte[] privateData() {
        return param.privateData();
    }

    /** Where an event's datagrams go. */
    public record Destination(AhAttributes address, int qpNumber, int qkey) {}
}
