package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An IPv4 packet with a TCP header. Its data is {@code length} zeros.
 *
 * @param window the window in bytes; it is capped at 16 bits in a SYN, and otherwise rounded down by the window scale
 * @param mss the maximum segment size, which only a SYN carries
 */
public record TcpSegment(Flow flow, int seq, int ack, int flags, int window, int mss, int length) {
    public static final int FIN = 1;
    public static final int SYN = 2;
    public static final int RST = 4;
    public static final int ACK = 16;
    public static final int HEADER_BYTES = 40;

    private static final int PROTOCOL = 6;
    private static final int TTL = 64;
    private static final int WINDOW_SCALE = 11;
    private static final int SYN_OPTION_BYTES = 8;
    private static final int CHECKSUM_AT = Ip.V4_BYTES + 16;

    /** One direction of a connection. */
    public record Flow(Gid source, int sourcePort, Gid destination, int destinationPort) {
        public Flow reversed() {
            return new Flow(destination, destinationPort, source, sourcePort);
        }
    }

    /** Decodes the headers of an IPv4 packet. Returns null if it is too short or is not TCP. */
    public static @Nullable TcpSegment decode(Payload packet) {
        if (packet.length() < HEADER_BYTES) {
            return null;
        }
        ByteBuffer in = ByteBuffer.allocate(HEADER_BYTES + SYN_OPTION_BYTES);
        packet.slice(0, Math.min(packet.length(), in.capacity())).copyTo(in.array(), 0);
        if (in.get(9) != PROTOCOL) {
            return null;
        }
        int flags = in.get(33);
        boolean opens = (flags & SYN) != 0;
        return new TcpSegment(
                new Flow(Gid.ofIpv4(in.getInt(12)), in.getChar(20), Gid.ofIpv4(in.getInt(16)), in.getChar(22)),
                in.getInt(24),
                in.getInt(28),
                flags,
                in.getChar(34) << (opens ? 0 : WINDOW_SCALE),
                opens ? in.getChar(42) : 0,
                in.getChar(2) - Ip.V4_BYTES - (in.get(32) >> 4 & 0xf) * 4);
    }

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Encodes the IP and TCP headers. The checksum is valid for the whole packet, because its data is all zeros. */
    public Payload headers(int packetId) {
        byte[] bytes = new byte[HEADER_BYTES + (has(SYN) ? SYN_OPTION_BYTES : 0)];
        int tcpHeader = bytes.length - Ip.V4_BYTES;
        Ip.writeV4(bytes, 0, 0, tcpHeader + length, packetId, TTL, PROTOCOL, flow.source, flow.destination);
        BitWriter out =
                new BitWriter(bytes, Ip.V4_BYTES).put(16, flow.sourcePort).put(16, flow.destinationPort);
        out.put(32, seq).put(32, ack).put(4, tcpHeader / 4).put(12, flags);
        out.put(16, Math.min(0xffff, has(SYN) ? window : window >> WINDOW_SCALE))
                .skip(32);
        if (has(SYN)) {
            // The options: MSS, a filler and the window scale.
            out.put(16, 0x0204).put(16, mss).put(24, 0x01_0303).put(8, WINDOW_SCALE);
        }
        // Both addresses lie just before the header, so only the rest of the pseudo-header is added.
        new BitWriter(bytes, CHECKSUM_AT)
                .put(16, Ip.checksum(bytes, Ip.V4_BYTES - 8, bytes.length, PROTOCOL + tcpHeader + length));
        return Payload.wrap(bytes);
    }
}
