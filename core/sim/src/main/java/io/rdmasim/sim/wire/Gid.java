package io.rdmasim.sim.wire;

/** A port's global identifier. */
public record Gid(long prefix, long guid) {
    public static final long DEFAULT_PREFIX = 0xfe80_0000_0000_0000L;

    public static Gid of(long portGuid) {
        return new Gid(DEFAULT_PREFIX, portGuid);
    }
}
