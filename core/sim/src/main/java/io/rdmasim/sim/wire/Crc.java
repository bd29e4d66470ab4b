package io.rdmasim.sim.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** The two checksums at the end of a packet that has no GRH. Both go least significant byte first. */
final class Crc {
    /** x^16 + x^12 + x^3 + x + 1, reflected. */
    private static final int VCRC_POLYNOMIAL = 0xd008;

    private static final int BTH_RESERVED_BYTE = Packet.LRH_BYTES + 4;
    private static final int[] VCRC_TABLE =
            IntStream.range(0, 256).map(Crc::divide).toArray();

    private Crc() {}

    /** Fills in the frame's last six bytes. */
    static void seal(byte[] frame) {
        int vcrcAt = frame.length - Packet.VCRC_BYTES;
        int icrcAt = vcrcAt - Packet.ICRC_BYTES;
        ByteBuffer out = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(icrcAt, invariant(frame, icrcAt));
        out.putShort(vcrcAt, variant(frame, vcrcAt));
    }

    /** The fields that a switch may change, the VL and the BTH's reserved byte, count as all ones. */
    private static int invariant(byte[] frame, int end) {
        CRC32 crc = new CRC32();
        crc.update(frame[0] | 0xf0);
        crc.update(frame, 1, BTH_RESERVED_BYTE - 1);
        crc.update(0xff);
        crc.update(frame, BTH_RESERVED_BYTE + 1, end - BTH_RESERVED_BYTE - 1);
        return (int) crc.getValue();
    }

    private static short variant(byte[] frame, int end) {
        int crc = 0xffff;
        for (int i = 0; i < end; i++) {
            crc = (crc >>> 8) ^ VCRC_TABLE[(crc ^ frame[i]) & 0xff];
        }
        return (short) ~crc;
    }

    private static int divide(int octet) {
        int remainder = octet;
        for (int bit = 0; bit < 8; bit++) {
            remainder = (remainder >>> 1) ^ ((remainder & 1) * VCRC_POLYNOMIAL);
        }
        return remainder;
    }
}
