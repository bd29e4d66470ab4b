package io.rdmasim.sim.wire;

/** A PFC pause frame for the one priority that RoCE uses. A quantum is the time to send 64 bytes; 0 quanta resume. */
public record Pause(int quanta) implements EthernetMessage {
    public static final Pause LONGEST = new Pause(0xffff);
    public static final Pause RESUME = new Pause(0);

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
        new BitWriter(bytes, 0).put(16, PFC).put(16, 1).put(16, quanta);
        return new EthernetFrame(sourceMac, DESTINATION, Ethernet.MAC_CONTROL, Payload.wrap(bytes));
    }

    static Pause decode(EthernetFrame frame) {
        return new Pause(frame.reader(4).get(16));
    }
}
