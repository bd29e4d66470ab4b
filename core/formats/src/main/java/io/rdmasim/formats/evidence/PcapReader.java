package io.rdmasim.formats.evidence;

import io.pkts.buffer.Buffers;
import io.pkts.frame.PcapGlobalHeader;
import io.pkts.frame.PcapRecordHeader;
import io.rdmasim.analysis.capture.CapturedFrame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads a pcap file. The library decodes its headers. The library's own loop is not used, because it cannot tell a file
 * that is cut off from one that is whole.
 */
final class PcapReader {
    /** The bits above the link type say whether frames end in an FCS. */
    private static final int LINK_TYPE_MASK = 0xffff;

    private PcapReader() {}

    static boolean recognises(byte[] magic) {
        return Stream.of(
                        PcapGlobalHeader.MAGIC_BIG_ENDIAN,
                        PcapGlobalHeader.MAGIC_LITTLE_ENDIAN,
                        PcapGlobalHeader.MAGIC_NSEC,
                        PcapGlobalHeader.MAGIC_NSEC_SWAPPED)
                .anyMatch(known -> Arrays.equals(known, magic));
    }

    static void read(CaptureInput in, Consumer<CapturedFrame> frames) throws IOException {
        PcapGlobalHeader file = PcapGlobalHeader.parse(Buffers.wrap(in.read(PcapGlobalHeader.SIZE)));
        for (byte[] start = in.nextRecord(PcapRecordHeader.SIZE);
                start != null;
                start = in.nextRecord(PcapRecordHeader.SIZE)) {
            PcapRecordHeader header =
                    new PcapRecordHeader(file.getByteOrder(), Buffers.wrap(start), file.timestampsInNs());
            long nanos = Integer.toUnsignedLong((int) header.getTimeStampSeconds()) * 1_000_000_000
                    + header.getTimeStampMicroOrNanoSeconds() * (file.timestampsInNs() ? 1 : 1000);
            frames.accept(new CapturedFrame(
                    nanos,
                    file.getDataLinkType() & LINK_TYPE_MASK,
                    0,
                    ByteBuffer.wrap(in.read(header.getCapturedLength()))));
        }
    }
}
