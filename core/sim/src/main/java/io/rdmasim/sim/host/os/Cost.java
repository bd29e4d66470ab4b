package io.rdmasim.sim.host.os;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.Locale;

/** The steps of host software that take time. Each is a key of {@code costs}. */
public enum Cost {
    @Key(fallback = "20us", unit = Unit.TIME, doc = "The time from an event to its callback in a sleeping process.")
    WAKE_UP,
    @Key(fallback = "1us", unit = Unit.TIME, doc = "What a process pays for each callback.")
    CALLBACK,

    @Key(fallback = "100ns", unit = Unit.TIME, doc = "What a real program pays for each system call that is simulated.")
    SYSTEM_CALL,
    @Key(fallback = "100us", unit = Unit.TIME, doc = "What a process pays to create a QP.")
    CREATE_QP,
    @Key(fallback = "30us", unit = Unit.TIME, doc = "What a process pays to modify a QP.")
    MODIFY_QP,
    @Key(fallback = "50us", unit = Unit.TIME, doc = "What a process pays to destroy a QP.")
    DESTROY_QP,
    @Key(fallback = "20us", unit = Unit.TIME, doc = "What a process pays to register memory.")
    REG_MR,
    @Key(
            fallback = "150ns",
            unit = Unit.TIME,
            doc = "What a process pays for each request that it posts to a send queue.")
    POST_SEND,
    @Key(
            fallback = "3500ns",
            unit = Unit.TIME,
            doc = "Takes the place of `wake_up` for a process that spins on a completion queue, as the"
                    + " bandwidth and pingpong tools do. It stands for the delays of the adapters and their buses.")
    POLL,
    @Key(fallback = "20us", unit = Unit.TIME, doc = "The time for each item on the host's one address queue.")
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
            doc = "The least that a port takes over each packet. Soft-RoCE is far slower than its link.")
    SEND_PACKET,
    @Key(fallback = "1us", unit = Unit.TIME, doc = "The time for each 4 KiB that a socket call copies.")
    COPY_PAGE,
    @Key(
            fallback = "0",
            unit = Unit.TIME,
            doc = "The time for each id that the kernel destroys after a process has exited. The process's QPs"
                    + " go last.")
    RELEASE_ID,
    @Key(
            fallback = "1ms",
            unit = Unit.TIME,
            doc = "The time on the address queue to build the NVMe-oF host's admin queue: its CQ, its QP and"
                    + " its pool of regions.")
    NVME_ADMIN_QUEUE,
    @Key(
            fallback = "4ms",
            unit = Unit.TIME,
            doc = "The time on the address queue to build one of the NVMe-oF host's I/O queues.")
    NVME_IO_QUEUE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
