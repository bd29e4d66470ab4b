package io.rdmasim.formats.evidence;

import io.rdmasim.analysis.capture.CapturedFrame;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads the packets of a pcapng file, with any number of sections and interfaces. Other blocks are passed over. */
final class PcapngReader {
    private static final int SECTION = 0x0a0d0d0a;
    private static final int BYTE_ORDER_MAGIC = 0x1a2b3c4d;
    private static final int INTERFACE = 1;
    private static final int OLD_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int OPTION_RESOLUTION = 9;
    private static final int OPTION_OFFSET = 14;

    /** A block's type and length, and the length again at its end. */
    private static final int FRAMING_BYTES = 12;

    private static final int PACKET_HEADER_BYTES = 20;
    private static final int MAX_INTERFACES = 1 << 16;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private record Interface(int linkType, BigInteger ticksPerSecond, long offsetSeconds) {
        long nanos(long ticks) {
            return BigInteger.valueOf(ticks)
                            .multiply(BigInteger.valueOf(NANOS_PER_SECOND))
                            .divide(ticksPerSecond)
                            .longValue()
                    + offsetSeconds * NANOS_PER_SECOND;
        }
    }

    private final CaptureInput in;
    private final Consumer<CapturedFrame> frames;
    private final List<Interface> interfaces = new ArrayList<>();
    private ByteOrder order = ByteOrder.BIG_ENDIAN;

    private PcapngReader(CaptureInput in, Consumer<CapturedFrame> frames) {
        this.in = in;
        this.frames = frames;
    }

    static boolean recognises(byte[] magic) {
        return magic.length == Integer.BYTES && ByteBuffer.wrap(magic).getInt() == SECTION;
    }

    static void read(CaptureInput in, Consumer<CapturedFrame> frames) throws IOException {
        PcapngReader reader = new PcapngReader(in, frames);
        for (byte[] start = in.nextRecord(FRAMING_BYTES); start != null; start = in.nextRecord(FRAMING_BYTES)) {
            reader.block(ByteBuffer.wrap(start));
        }
    }

    private void block(ByteBuffer start) throws IOException {
        if (start.getInt(0) == SECTION) {
            order = start.getInt(8) == BYTE_ORDER_MAGIC ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            interfaces.clear();
        }
        int length = start.order(order).getInt(4);
        byte[] rest = in.read((long) length - FRAMING_BYTES);
        ByteBuffer block = ByteBuffer.allocate(length).order(order).put(start).put(rest);
        if (block.getInt(length - 4) != length) {
            throw in.damaged("a block's two lengths differ");
        }
        ByteBuffer body = block.slice(8, length - FRAMING_BYTES).order(order);
        switch (block.getInt(0)) {
            case INTERFACE -> describe(atLeast(8, body));
            case ENHANCED_PACKET -> packet(atLeast(PACKET_HEADER_BYTES, body).getInt(0), body);
            case OLD_PACKET -> packet(atLeast(PACKET_HEADER_BYTES, body).getShort(0), body);
            case SIMPLE_PACKET -> throw in.refused("its packets are in simple blocks, which have no times");
            default -> {}
        }
    }

    private void describe(ByteBuffer body) {
        BigInteger ticksPerSecond = BigInteger.TEN.pow(6);
        long offsetSeconds = 0;
        for (int at = 8; at + 4 <= body.limit(); at += 4 + (Short.toUnsignedInt(body.getShort(at + 2)) + 3) / 4 * 4) {
            if (body.getShort(at) == OPTION_RESOLUTION) {
                byte resolution = atLeast(at + 5L, body).get(at + 4);
                ticksPerSecond = (resolution < 0 ? BigInteger.TWO : BigInteger.TEN).pow(resolution & 0x7f);
            } else if (body.getShort(at) == OPTION_OFFSET) {
                offsetSeconds = atLeast(at + 12L, body).getLong(at + 4);
            }
        }
        if (interfaces.size() == MAX_INTERFACES) {
            throw in.damaged("it has too many interfaces");
        }
        interfaces.add(new Interface(Short.toUnsignedInt(body.getShort(0)), ticksPerSecond, offsetSeconds));
    }

    private void packet(int index, ByteBuffer body) {
        if (index < 0 || index >= interfaces.size()) {
            throw in.damaged("a packet names an interface that the file lacks");
        }
        Interface device = interfaces.get(index);
        atLeast(PACKET_HEADER_BYTES + Integer.toUnsignedLong(body.getInt(12)), body);
        long ticks = ((long) body.getInt(4) << 32) | Integer.toUnsignedLong(body.getInt(8));
        frames.accept(new CapturedFrame(
                device.nanos(ticks), device.linkType, index, body.slice(PACKET_HEADER_BYTES, body.getInt(12))));
    }

    private ByteBuffer atLeast(long bytes, ByteBuffer body) {
        if (body.limit() < bytes) {
            throw in.damaged("a block is shorter than its contents");
        }
        return body;
    }
}
