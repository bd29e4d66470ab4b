package io.rdmasim.sim.wire;

import io.rdmasim.api.GidEntry;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** The ICRC and VCRC at the end of a packet. Both are sent least significant byte first. */
final class Crc {
    /** x^16 + x^12 + x^3 + x + 1, reflected. */
    private static final int VCRC_POLYNOMIAL = 0xd008;

    private static final int BTH_RESERVED_BYTE = 4;
    private static final int[] VCRC_TABLE =
            IntStream.range(0, 256).map(Crc::divide).toArray();

    private Crc() {}

    /** The ICRC of a packet without a GRH. The VL, which a switch may change, counts as all ones. */
    static int invariant(byte[] frame, int end) {
        byte[] headers = Arrays.copyOf(frame, Packet.LRH_BYTES + Packet.BTH_BYTES);
        headers[0] |= (byte) 0xf0;
        return over(headers, frame, headers.length, end);
    }

    /**
     * The ICRC of a routed packet. An LRH, present or not, and all that a router may change count as all ones
     * (rxe_icrc_hdr in Linux).
     */
    static int invariant(byte[] frame, int networkAt, GlobalRoute route, int end) {
        int length = route.headerBytes() + Packet.BTH_BYTES;
        int ip = Packet.LRH_BYTES;
        byte[] headers = new byte[ip + length];
        Arrays.fill(headers, 0, ip, (byte) 0xff);
        System.arraycopy(frame, networkAt, headers, ip, length);
        if (route.isIpv4()) {
            // Mask the fields that change in transit: type of service, time to live and header checksum.
            new BitWriter(headers, ip)
                    .skip(8)
                    .put(8, -1)
                    .skip(48)
                    .put(8, -1)
                    .skip(8)
                    .put(16, -1);
        } else {
            // Mask the fields that change in transit: traffic class, flow label and hop limit.
            new BitWriter(headers, ip).skip(4).put(28, -1).skip(24).put(8, -1);
        }
        if (route.type() == GidEntry.Type.ROCE_V2) {
            new BitWriter(headers, ip + route.headerBytes() - Short.BYTES).put(16, -1);
        }
        return over(headers, frame, networkAt + length, end);
    }

    static short variant(byte[] frame, int end) {
        int crc = 0xffff;
        for (int i = 0; i < end; i++) {
            crc = (crc >>> 8) ^ VCRC_TABLE[(crc ^ frame[i]) & 0xff];
        }
        return (short) ~crc;
    }

    /** Computes the ICRC over the masked {@code headers}, which end with the BTH, and the rest of the frame. */
    private static int over(byte[] headers, byte[] frame, int from, int end) {
        headers[headers.length - Packet.BTH_BYTES + BTH_RESERVED_BYTE] = (byte) 0xff;
        CRC32 crc = new CRC32();
        crc.update(headers);
        crc.update(frame, from, end - from);
        return (int) crc.getValue();
    }

    private static int divide(int octet) {
        int remainder = octet;
        for (int bit = 0; bit < 8; bit++) {
            remainder = (remainder >>> 1) ^ ((remainder & 1) * VCRC_POLYNOMIAL);
        }
        return remainder;
    }
}
