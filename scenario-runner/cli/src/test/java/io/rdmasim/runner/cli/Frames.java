package io.rdmasim.runner.cli;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The frames of a pcap of Ethernet and IPv4, to be written again in the ways that editcap cannot. */
record Frames(List<Frame> frames) {
    private static final int ETHERNET_BYTES = 14;
    private static final int IPV4_BYTES = 20;

    record Frame(long micros, ByteBuffer bytes) {
        byte[] range(int from, int to) {
            byte[] part = new byte[to - from];
            bytes.get(from, part);
            return part;
        }

        byte[] from(int start) {
            return range(start, bytes.limit());
        }

        Frame with(byte[]... parts) {
            ByteBuffer joined = ByteBuffer.allocate(
                    Stream.of(parts).mapToInt(part -> part.length).sum());
            Stream.of(parts).forEach(joined::put);
            return new Frame(micros, joined);
        }

        Frame later(long by) {
            return new Frame(micros + by, bytes);
        }

        /** Inserts VLAN tags, which are given in hex. */
        Frame tagged(String tags) {
            return with(range(0, 12), hex(tags), from(12));
        }

        /** Replaces the Ethernet header with another link layer's, which is given in hex. */
        Frame under(String header) {
            return with(hex(header), from(ETHERNET_BYTES));
        }

        /** Turns 192.0.2.N into 2001:db8::N. */
        Frame overIpv6() {
            String prefix = "20010db80000000000000000000000";
            String header = "86dd60000000%04x1140%s%02x%s%02x"
                    .formatted(bytes.getShort(16) - IPV4_BYTES, prefix, bytes.get(29), prefix, bytes.get(33));
            return with(range(0, 12), hex(header), from(ETHERNET_BYTES + IPV4_BYTES));
        }

        /** Adds to the destination QP's number. */
        Frame toQp(int more) {
            Frame copy = with(from(0));
            copy.bytes.putInt(46, bytes.getInt(46) + more);
            return copy;
        }
    }

    static Frames of(Path pcap) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(pcap));
        in.order(in.getInt() == 0xa1b2c3d4 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN)
                .position(24);
        List<Frame> frames = new ArrayList<>();
        while (in.hasRemaining()) {
            long micros = in.getInt() * 1_000_000L + in.getInt();
            byte[] bytes = new byte[in.getInt()];
            in.position(in.position() + 4).get(bytes);
            frames.add(new Frame(micros, ByteBuffer.wrap(bytes)));
        }
        return new Frames(frames);
    }

    Frames map(Function<Frame, Stream<Frame>> change) {
        return new Frames(frames.stream().flatMap(change).toList());
    }

    /** Writes a big-endian pcap. */
    Path write(Path file, int linkType) throws IOException {
        ByteBuffer out = ByteBuffer.allocate(
                24 + frames.stream().mapToInt(frame -> 16 + frame.bytes.limit()).sum());
        out.put(hex("a1b2c3d40002000400000000000000000000ffff")).putInt(linkType);
        for (Frame frame : frames) {
            out.putInt((int) (frame.micros / 1_000_000))
                    .putInt((int) (frame.micros % 1_000_000))
                    .putInt(frame.bytes.limit())
                    .putInt(frame.bytes.limit())
                    .put(frame.from(0));
        }
        return Files.write(file, out.array());
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }
}
