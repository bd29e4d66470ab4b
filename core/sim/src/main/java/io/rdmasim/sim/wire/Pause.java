package io.rdmasim.sim.wire;

/**
 * A PFC pause frame of IEEE 802.1Qbb, which asks the same time of each of its priorities.
 *
 * @param priorities the class-enable vector, with one bit for each priority
 * @param quanta the time, in units of 64 bytes at the link's rate; 0 resumes
 */
public record Pause(int priorities, int quanta) implements EthernetMessage {
    public static final int LONGEST = 0xffff;

    private static final long DESTINATION = 0x0180_c200_0001L;
    private static final int PFC = 0x0101;
    private static final int BYTES = 46;
    private static final int QUANTUM_BYTES = 64;

    public long duration(LinkRate rate) {
        return quanta * rate.timeFor(QUANTUM_BYTES);
    }

    @Override
    public EthernetFrame from(long sourceMac) {
        byte[] bytes = new byte[BYTES];
        BitWriter out = new BitWriter(bytes, 0).put(16, PFC).put(16, priorities);
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            out.put(16, (priorities >> priority & 1) == 1 ? quanta : 0);
        }
        return new EthernetFrame(sourceMac, DESTINATION, Ethernet.MAC_CONTROL, Payload.wrap(bytes));
    }

    static Pause decode(EthernetFrame frame) {
        BitReader in = frame.reader(2);
        int priorities = in.get(16);
        return new Pause(
                priorities,
                in.skip(16 * Integer.numberOfTrailingZeros(priorities)).get(16));
    }
}
