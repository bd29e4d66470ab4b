package io.rdmasim.sim.host.os;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;

import java.util.Locale;

/** The steps of host software that take time, and how long each takes unless a scenario says otherwise. */
public enum Cost {
    /** From an event to its callback in a sleeping process. */
    WAKE_UP(20 * MICROSECOND),
    /** Each callback. */
    CALLBACK(MICROSECOND),
    CREATE_QP(100 * MICROSECOND),
    MODIFY_QP(30 * MICROSECOND),
    DESTROY_QP(50 * MICROSECOND),
    REG_MR(20 * MICROSECOND),
    /** Each request that is posted to a send queue. With it one thread posts 6 to 7 million in a second, as perftest does. */
    POST_SEND(150 * NANOSECOND),
    /** From a completion to a process that spins on its queue. It stands for the delays of the adapters and their buses. */
    POLL(3500 * NANOSECOND),
    /** Each item on the host's one address-resolution queue. */
    RESOLVE_ADDR(20 * MICROSECOND),
    /** Each received message on ib_cm's work queue. */
    CM_WORK(10 * MICROSECOND),
    /** Each MAD that ib_mad takes from QP 1, up to posting its receive again. */
    RECEIVE_MAD(3 * MICROSECOND),
    /** The least that a port takes over each packet. Soft-RoCE is far slower than its link. */
    SEND_PACKET(0),
    /** Each 4 KiB that a socket call copies. */
    COPY_PAGE(MICROSECOND),
    /** Each id that the kernel destroys after a process has exited. */
    RELEASE_ID(0),
    /** Building the CQ, the queue pair and the pool of regions for one of the NVMe-oF host's queues. */
    NVME_ADMIN_QUEUE(MILLISECOND),
    NVME_IO_QUEUE(4 * MILLISECOND);

    private final long standard;

    Cost(long standard) {
        this.standard = standard;
    }

    long standard() {
        return standard;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
