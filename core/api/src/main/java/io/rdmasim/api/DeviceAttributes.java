package io.rdmasim.api;

/**
 * ibv_device_attr.
 *
 * @param maxInlineData which libibverbs reveals only by refusing a queue pair
 * @param maxRdAtomic READs and atomics in flight on a queue pair, in each direction
 */
public record DeviceAttributes(
        String name,
        long nodeGuid,
        int portCount,
        int maxQp,
        int maxQpWr,
        int maxSge,
        int maxInlineData,
        int maxCq,
        int maxCqe,
        int maxMr,
        int maxMw,
        int maxPd,
        int maxAh,
        int maxRdAtomic,
        int maxSrq,
        int maxSrqWr,
        int maxSrqSge,
        int maxMcastGroups,
        int maxMcastQpAttach,
        int ackDelay) {}
