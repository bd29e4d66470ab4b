package io.rdmasim.sim.ulp.rsocket;

/**
 * Encodes an rsocket message as immediate data: an operation in the top three bits, and a number in the rest
 * (rs_msg_set in librdmacm).
 */
final class RsMessage {
    static final int DATA = 0;
    static final int CREDITS = 4;
    static final int CONTROL = 7;

    static final int DISCONNECT = of(CONTROL, 0);
    static final int SHUTDOWN = of(CONTROL, 2);

    private static final int NUMBER_BITS = 29;

    private RsMessage() {}

    static int of(int operation, int number) {
        return operation << NUMBER_BITS | number;
    }

    static int operation(int message) {
        return message >>> NUMBER_BITS;
    }

    static int number(int message) {
        return message & ((1 << NUMBER_BITS) - 1);
    }
}
