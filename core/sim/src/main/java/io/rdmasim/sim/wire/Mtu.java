package io.rdmasim.sim.wire;

/** Converts between an MTU in bytes and its code on the wire. */
public final class Mtu {
    public static final int LEAST = 256;

    private Mtu() {}

    public static boolean isValid(long bytes) {
        return bytes >= 256 && bytes <= 4096 && Long.bitCount(bytes) == 1;
    }

    public static int code(int bytes) {
        return bytes == 0 ? 0 : Integer.numberOfTrailingZeros(bytes) - 7;
    }

    public static int bytes(int code) {
        return code == 0 ? 0 : 128 << code;
    }
}
