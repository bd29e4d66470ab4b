package io.rdmasim.sim.host.cm;

import static io.rdmasim.api.Time.MILLISECOND;

/** Arithmetic on the exponents in which the connection manager gives times. */
final class CmTimeouts {
    /** How long a consumer may take to answer. */
    static final int RESPONSE = 20;

    /** How much longer an MRA asks for. */
    static final int SERVICE = 24;

    static final int MAX_RETRIES = 15;

    private CmTimeouts() {}

    /** Linux rounds 4.096 us times 256 to one millisecond. */
    static long duration(int exponent) {
        return MILLISECOND << Math.max(exponent - 8, 0);
    }

    /** The exponent nearest to a round trip plus the responder's delay. */
    static int ackTimeout(int ackDelay, int packetLifeTime) {
        int roundTrip = packetLifeTime + 1;
        return Math.min(31, Math.max(roundTrip, ackDelay) + (Math.abs(roundTrip - ackDelay) <= 1 ? 1 : 0));
    }
}
