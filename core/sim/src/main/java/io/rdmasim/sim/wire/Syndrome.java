package io.rdmasim.sim.wire;

import static io.rdmasim.api.Time.MICROSECOND;

/** The AETH's syndrome byte. */
public final class Syndrome {
    /** An ACK that gives no end-to-end credit count. */
    public static final int ACK = 0x1f;

    public static final int NAK_SEQUENCE = 0x60;
    public static final int NAK_INVALID_REQUEST = 0x61;
    public static final int NAK_REMOTE_ACCESS = 0x62;
    public static final int NAK_REMOTE_OPERATION = 0x63;

    private static final int KIND = 0x60;
    private static final int RNR = 0x20;

    private Syndrome() {}

    public static int rnrNak(int timer) {
        return RNR | timer;
    }

    public static boolean isAck(int syndrome) {
        return (syndrome & KIND) == 0;
    }

    public static boolean isRnrNak(int syndrome) {
        return (syndrome & KIND) == RNR;
    }

    /**
     * The wait that an RNR NAK asks for: 10 us, then 20, 30, 40, 60, 80, 120, ... Code 0 is the longest, 655.36 ms
     * (rnrnak_usec in rxe_comp.c).
     */
    public static long rnrWait(int syndrome) {
        int code = (syndrome & 0x1f) == 0 ? 32 : syndrome & 0x1f;
        long tensOfMicros = code == 1 ? 1 : (2L + (code & 1)) << (code / 2 - 1);
        return tensOfMicros * 10 * MICROSECOND;
    }
}
