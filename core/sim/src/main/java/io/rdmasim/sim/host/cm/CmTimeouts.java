package io.rdmasim.sim.host.cm;

import static io.rdmasim.api.Time.MILLISECOND;

/** Arithmetic on the exponents in which the connection manager gives times. */
final class CmTimeouts {
    /** How long a consumer may take to answer, as an exponent: about 4 seconds (CMA_CM_RESPONSE_TIMEOUT). */
    static final int RESPONSE = 20;

    /** The extra time that an MRA asks for, as an exponent: about 66 seconds (CMA_CM_MRA_SETTING). */
    static final int SERVICE = 24;

    static final int MAX_RETRIES = 15;

    private CmTimeouts() {}

    /**
     * Converts an exponent to 4.096 us times 2 to that power. Like cm_convert_to_ms, it rounds exponent 8 to a
     * millisecond.
     */
    static long duration(int exponent) {
        return MILLISECOND << Math.max(exponent - 8, 0);
    }

    /** Returns the exponent nearest to a round trip plus the responder's delay (cm_ack_timeout). */
    static int ackTimeout(int ackDelay, int packetLifeTime) {
        int roundTrip = packetLifeTime + 1;
        return Math.min(31, Math.max(roundTrip, ackDelay) + (Math.abs(roundTrip - ackDelay) <= 1 ? 1 : 0));
    }
}
