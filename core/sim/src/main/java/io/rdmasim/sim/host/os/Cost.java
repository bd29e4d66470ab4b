package io.rdmasim.sim.host.os;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.Locale;

/** The steps of host software that take time. Each is a key of {@code costs}. */
public enum Cost {
    @Key(fallback = "20us", unit = Unit.TIME, doc = "The time from an event to its callback in a sleeping process.")
    WAKE_UP,
    @Key(fallback = "1us", unit = Unit.TIME, doc = "The time that a process takes for each callback.")
    CALLBACK,

    @Key(
            fallback = "100ns",
            unit = Unit.TIME,
            doc = "The time that a real program takes for each system call that is simulated.")
    SYSTEM_CALL,
    @Key(fallback = "100us", unit = Unit.TIME, doc = "The time that a process takes to create a QP.")
    CREATE_QP,
    @Key(fallback = "30us", unit = Unit.TIME, doc = "The time that a process takes to modify a QP.")
    MODIFY_QP,
    @Key(fallback = "50us", unit = Unit.TIME, doc = "The time that a process takes to destroy a QP.")
    DESTROY_QP,
    @Key(fallback = "20us", unit = Unit.TIME, doc = "The time that a process takes to register memory.")
    REG_MR,
    @Key(
            fallback = "150ns",
            unit = Unit.TIME,
            doc = "The time that a process takes for each request that it posts to a send queue.")
    POST_SEND,
    @Key(
            fallback = "3500ns",
            unit = Unit.TIME,
            doc = "The time from a completion until a process that spins on the completion queue sees it,"
                    + " as the bandwidth and pingpong tools do. It takes the place of `wake_up`, and stands for"
                    + " the delays of the adapters and their buses.")
    POLL,
    @Key(
            fallback = "20us",
            unit = Unit.TIME,
            doc = "The time to resolve one address. A host resolves addresses one at a time, on its"
                    + " *address queue*.")
    RESOLVE_ADDR,
    @Key(fallback = "10us", unit = Unit.TIME, doc = "The time for each message on ib_cm's work queue.")
    CM_WORK,
    @Key(
            fallback = "3us",
            unit = Unit.TIME,
            doc = "The time for each MAD that arrives on QP 1, before its receive is posted again.")
    RECEIVE_MAD,
    @Key(
            fallback = "0",
            unit = Unit.TIME,
            doc = "The least time that a port takes to send a packet. Use it to imitate Soft-RoCE, which is"
                    + " far slower than its link.")
    SEND_PACKET,
    @Key(fallback = "1us", unit = Unit.TIME, doc = "The time for each 4 KiB that a socket call copies.")
    COPY_PAGE,
    @Key(
            fallback = "0",
            unit = Unit.TIME,
            doc = "The time that the kernel takes to destroy each rdma_cm id of a process that has exited."
                    + " It destroys the process's QPs after all its ids.")
    RELEASE_ID,
    @Key(
            fallback = "1ms",
            unit = Unit.TIME,
            doc = "The time to build an NVMe-oF host's admin queue, with its CQ, its QP and its pool of"
                    + " regions. The address queue waits meanwhile.")
    NVME_ADMIN_QUEUE,
    @Key(
            fallback = "4ms",
            unit = Unit.TIME,
            doc = "The time to build one of an NVMe-oF host's I/O queues. The address queue waits" + " meanwhile.")
    NVME_IO_QUEUE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
