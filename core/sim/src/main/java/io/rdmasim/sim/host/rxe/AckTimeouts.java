package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.api.QpAttr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;

/** How long a requester waits for an ACK, and how often it may try again, with the adapter's quirks applied. */
final class AckTimeouts {
    private static final long UNIT = 4096 * NANOSECOND;

    /** The exponent of the first adaptive wait, which is 2.1 ms. */
    private static final int FIRST_ADAPTIVE = 9;

    private AckTimeouts() {}

    /** Returns the time that the QP's timeout attribute stands for. */
    static long asked(Qp qp) {
        return UNIT << qp.timeout();
    }

    /** Returns the wait that follows this many retries without progress. The QP must have a timeout. */
    static long after(int retries, Qp qp) {
        int longest = longest(qp);
        return UNIT
                << (qp.adapter().has(Quirk.ADAPTIVE_RETRANSMISSION)
                        ? Math.min(longest, FIRST_ADAPTIVE + retries)
                        : longest);
    }

    /**
     * Returns how many retries are allowed. The adaptive waits that are shorter than the timeout add up to one timeout, and
     * count as one, because ConnectX gives up after a total time and not after a number of tries.
     */
    static int retries(Qp qp) {
        boolean adaptive = qp.adapter().has(Quirk.ADAPTIVE_RETRANSMISSION) && qp.timeout() > 0;
        return qp.get(QpAttr.RETRY_CNT) + (adaptive ? Math.max(0, longest(qp) - FIRST_ADAPTIVE - 1) : 0);
    }

    private static int longest(Qp qp) {
        return Math.max(qp.timeout(), qp.adapter().minAckTimeout());
    }
}
