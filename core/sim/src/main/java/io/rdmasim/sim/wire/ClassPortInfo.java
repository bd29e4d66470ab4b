package io.rdmasim.sim.wire;

/** The ClassPortInfo attribute, with which a management agent describes itself. No simulated agent redirects. */
public final class ClassPortInfo {
    public static final int ATTRIBUTE = 0x01;

    private static final int BYTES = 72;

    /** RespTimeValue: a response may take 4.096 us times 2 to this power, about a quarter of a second. */
    private static final int RESPONSE_TIME = 16;

    private ClassPortInfo() {}

    public static Payload encode(int classVersion, int capabilities) {
        byte[] data = new byte[BYTES];
        new BitWriter(data, 0)
                .put(8, 1)
                .put(8, classVersion)
                .put(16, capabilities)
                .skip(27)
                .put(5, RESPONSE_TIME);
        return Payload.wrap(data);
    }
}
