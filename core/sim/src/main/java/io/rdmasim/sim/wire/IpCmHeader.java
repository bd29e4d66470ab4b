package io.rdmasim.sim.wire;

/** What rdma_cm puts before the consumer's private data in a REQ, for IPv4. */
public record IpCmHeader(int sourcePort, int sourceAddress, int destinationAddress) {
    public static final int BYTES = 36;
    public static final int CONSUMER_BYTES = CmReq.PRIVATE_DATA_BYTES - BYTES;
    private static final long TCP_PORT_SPACE = 0x0106;

    public static long serviceId(int port) {
        return (TCP_PORT_SPACE << 16) | port;
    }

    public Payload followedBy(Payload consumerData) {
        byte[] bytes = new byte[CmReq.PRIVATE_DATA_BYTES];
        new BitWriter(bytes, 0)
                .skip(8)
                .put(4, 4)
                .skip(4)
                .put(16, sourcePort)
                .skip(96)
                .put(32, sourceAddress)
                .skip(96)
                .put(32, destinationAddress)
                .bytes(CONSUMER_BYTES, consumerData);
        return Payload.wrap(bytes);
    }
}
