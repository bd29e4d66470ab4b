package io.rdmasim.sim.wire;

/**
 * The SwitchInfo attribute.
 *
 * @param lifeTime the exponent of the time that a packet may spend in the switch; it is stored but has no effect
 * @param portStateChange whether a link has gone up or down; a manager clears the bit by writing 1 to it
 */
public record SwitchInfo(int linearTop, int lifeTime, boolean portStateChange) {
    /** How many multicast LIDs a switch can hold. */
    public static final int MULTICAST_CAPACITY = 1024;

    public Payload encode() {
        byte[] data = new byte[Smp.DATA_BYTES];
        BitWriter out =
                new BitWriter(data, 0).put(16, Lid.MAX_UNICAST + 1).skip(16).put(16, MULTICAST_CAPACITY);
        out.put(16, linearTop).skip(24).put(5, lifeTime).flag(portStateChange).skip(2 + 16);
        // The switch enforces partitions in both directions, filters no raw packets, and has an enhanced port 0.
        out.put(16, Pkey.PER_BLOCK).flag(true).flag(true).skip(2).flag(true);
        return Payload.wrap(data);
    }

    public static SwitchInfo decode(Payload data) {
        BitReader in = new BitReader(data.sharedArray(), 6);
        return new SwitchInfo(in.get(16), in.skip(24).get(5), in.flag());
    }
}
