package io.rdmasim.sim.wire;

/**
 * The SwitchInfo attribute.
 *
 * @param portStateChange a link has gone up or down since a manager last wrote this bit, which clears it
 */
public record SwitchInfo(int linearTop, boolean portStateChange) {
    /** How many multicast LIDs a switch can hold. */
    public static final int MULTICAST_CAPACITY = 1024;

    public Payload encode() {
        byte[] data = new byte[Smp.DATA_BYTES];
        new BitWriter(data, 0)
                .put(16, Lid.MAX_UNICAST + 1)
                .skip(16)
                .put(16, MULTICAST_CAPACITY)
                .put(16, linearTop)
                .skip(24 + 5)
                .flag(portStateChange);
        return Payload.wrap(data);
    }

    public static SwitchInfo decode(Payload data) {
        BitReader in = new BitReader(data.sharedArray(), 6);
        return new SwitchInfo(in.get(16), in.skip(24 + 5).flag());
    }
}
