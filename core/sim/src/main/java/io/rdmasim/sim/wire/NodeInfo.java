package io.rdmasim.sim.wire;

/** The NodeInfo attribute. {@code localPort} and {@code portGuid} are those of the port that the query came in by. */
public record NodeInfo(boolean isSwitch, int portCount, long nodeGuid, long portGuid, int localPort) {
    /** The size of an adapter's P_Key table. */
    public static final int PARTITIONS = 128;

    static final int ADAPTER = 1;
    static final int SWITCH = 2;

    public Payload encode() {
        byte[] data = new byte[Smp.DATA_BYTES];
        BitWriter out = new BitWriter(data, 0)
                .put(8, 1)
                .put(8, 1)
                .put(8, isSwitch ? SWITCH : ADAPTER)
                .put(8, portCount);
        // The fields are the system image, node and port GUIDs, PartitionCap, device id and revision (both 0), the
        // local port, and the vendor id, which is taken from the GUID.
        out.put(64, nodeGuid)
                .put(64, nodeGuid)
                .put(64, portGuid)
                .put(16, isSwitch ? Pkey.PER_BLOCK : PARTITIONS)
                .skip(16 + 32);
        out.put(8, localPort).put(24, nodeGuid >>> 40);
        return Payload.wrap(data);
    }

    public static NodeInfo decode(Payload data) {
        BitReader in = new BitReader(data.sharedArray(), 2);
        return new NodeInfo(
                in.get(8) == SWITCH,
                in.get(8),
                in.skip(64).getLong(),
                in.getLong(),
                in.skip(64).get(8));
    }
}
