package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.observe.Recorder;
import org.jspecify.annotations.Nullable;

/** Where the time of one requester goes. It is recorded once, when the requester or the run ends. */
final class TransferTimes {
    /** A requester that has lost less time than this, and moved fewer bytes than {@link #BULK}, is not recorded. */
    private static final long NOTICEABLE = Time.MILLISECOND;

    private static final long BULK = 1 << 20;

    private long first = Time.NEVER;
    private long last;
    private long busySince = Time.NEVER;
    private long busy;
    private long bytes;

    /** Made on first use, because most requesters never wait and never read. */
    private @Nullable Waits waits;

    private static final class Waits {
        // A wait counts once progress has followed it. One that never ends is a stall or an error, and no slowness.
        int pendingTimeouts;
        long pendingInTimeouts;
        int pendingRnr;
        long pendingInRnr;
        int timeouts;
        long inTimeouts;
        int rnr;
        long inRnr;
        long resent;
        long fetches;
        long fetched;
        long fetchSentAt = Time.NEVER;
        long roundTrip = Time.NEVER;
        boolean depthReached;
    }

    void posted(long now) {
        first = Math.min(first, now);
        busySince = Math.min(busySince, now);
    }

    void progressed(long now) {
        busy += now - busySince;
        busySince = now;
        last = now;
        if (waits != null) {
            waits.timeouts += waits.pendingTimeouts;
            waits.inTimeouts += waits.pendingInTimeouts;
            waits.rnr += waits.pendingRnr;
            waits.inRnr += waits.pendingInRnr;
            waits.pendingTimeouts = 0;
            waits.pendingInTimeouts = 0;
            waits.pendingRnr = 0;
            waits.pendingInRnr = 0;
        }
    }

    void completed(SendWqe wqe) {
        bytes += wqe.isLocal() ? 0 : wqe.length();
        if (wqe.isFetch()) {
            waits().fetches++;
            waits().fetched += wqe.length();
        }
        if (wqe.next() == null) {
            busySince = Time.NEVER;
        }
    }

    void timedOut(long waited) {
        waits().pendingTimeouts++;
        waits().pendingInTimeouts += waited;
    }

    void waitedForReceiver(long waited) {
        waits().pendingRnr++;
        waits().pendingInRnr += waited;
    }

    void resent() {
        waits().resent++;
    }

    /** Notes that a READ leaves with no request ahead of it, so that its first response takes one round trip. */
    void loneFetchSent(long now) {
        waits().fetchSentAt = now;
    }

    void fetchAnswered(long now) {
        Waits own = waits();
        if (own.fetchSentAt != Time.NEVER) {
            own.roundTrip = Math.min(own.roundTrip, now - own.fetchSentAt);
            own.fetchSentAt = Time.NEVER;
        }
    }

    void depthReached() {
        waits().depthReached = true;
    }

    void record(Qp qp, long packets) {
        if (busy < NOTICEABLE) {
            return;
        }
        Waits all = waits != null ? waits : new Waits();
        int depth = qp.get(QpAttr.MAX_QP_RD_ATOMIC);
        // A depth that is the adapter's limit is no choice of the app's.
        boolean limited = all.depthReached
                && all.roundTrip != Time.NEVER
                && depth > 0
                && depth < qp.adapter().attributes().maxRdAtomic();
        long roundTrips = limited ? all.fetches * all.roundTrip / depth : 0;
        if (bytes >= BULK || all.inTimeouts + all.inRnr + roundTrips >= NOTICEABLE) {
            Port port = qp.port().port();
            Recorder recorder = qp.adapter().recorder();
            long atLineRate = (long) (8.0 * bytes / port.rate().bitsPerSecond() * Time.SECOND);
            recorder.emit(new FlowEvent.Transfer(
                    recorder.now(),
                    recorder.node(),
                    port.number(),
                    bytes,
                    all.fetched,
                    first,
                    last,
                    busy,
                    atLineRate,
                    new FlowEvent.Losses(
                            all.timeouts, all.inTimeouts, all.rnr, all.inRnr, packets, all.resent, depth, roundTrips),
                    qp.side()));
        }
    }

    private Waits waits() {
        if (waits == null) {
            waits = new Waits();
        }
        return waits;
    }
}
