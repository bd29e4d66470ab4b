package io.rdmasim.sim.ulp.tcp;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

/** Estimates the retransmission timeout as in RFC 6298, with Linux's bounds. */
final class RetransmitTimeout {
    private static final long LEAST = 200 * MILLISECOND;
    private static final long MOST = 120 * SECOND;

    private long smoothed;
    private long variation;

    void sample(long roundTrip) {
        variation = smoothed == 0 ? roundTrip / 2 : (3 * variation + Math.abs(smoothed - roundTrip)) / 4;
        smoothed = smoothed == 0 ? roundTrip : (7 * smoothed + roundTrip) / 8;
    }

    /** Returns the timeout to use after this many consecutive timeouts. It doubles with each. */
    long after(int timeouts) {
        long first = smoothed == 0 ? SECOND : Math.min(MOST, smoothed + Math.max(LEAST, 4 * variation));
        return Math.min(MOST, first << Math.min(timeouts, 10));
    }
}
