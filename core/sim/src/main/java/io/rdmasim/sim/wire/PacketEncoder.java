package io.rdmasim.sim.wire;

/** Lays a packet out as it is on the cable. */
public final class PacketEncoder {
    private static final int NEXT_HEADER_BTH = 2;
    private static final int MANAGEMENT_VL = 15;

    private PacketEncoder() {}

    public static byte[] encode(Packet packet) {
        byte[] frame = new byte[packet.wireLength()];
        BitWriter out = new BitWriter(frame, 0);
        Opcode opcode = packet.opcode;

        // LRH: VL, version, SL, next header, DLID, length in words without the VCRC, SLID.
        out.put(4, packet.isSmp() ? MANAGEMENT_VL : 0)
                .skip(4 + 4 + 2)
                .put(2, NEXT_HEADER_BTH)
                .put(16, packet.dlid);
        out.skip(5).put(11, frame.length / 4).put(16, packet.slid);

        // BTH: opcode, solicited, migrated (set, as there is no alternate path), pad count, version, P_Key, QP, PSN.
        out.put(8, opcode.code())
                .flag(false)
                .flag(true)
                .put(2, -packet.payload.length() & 3)
                .skip(4);
        out.put(16, Packet.DEFAULT_PKEY).skip(8).put(24, packet.destQp);
        out.flag(packet.ackRequest).skip(7).put(24, packet.psn);

        if (opcode.hasDeth()) {
            out.put(32, packet.qkey).skip(8).put(24, packet.sourceQp);
        }
        if (opcode.hasReth()) {
            out.put(64, packet.remoteAddress).put(32, packet.rkey).put(32, packet.dmaLength);
        }
        if (opcode.hasAeth()) {
            out.put(8, packet.syndrome).put(24, packet.msn);
        }
        if (opcode.hasImmediate()) {
            out.put(32, packet.immediate);
        }
        out.bytes(packet.payload.length(), packet.payload);
        Crc.seal(frame);
        return frame;
    }
}
