package io.rdmasim.formats.run;

import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.fabric.Fabric;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a pcap file that Wireshark dissects with no settings: Ethernet frames as they are, InfiniBand packets in ERF records. */
public final class PcapWriter implements Closeable {
    private static final int NANOSECOND_MAGIC = 0xa1b23c4d;
    private static final int LINK_TYPE_ETHERNET = 1;
    private static final int LINK_TYPE_ERF = 197;
    private static final byte ERF_INFINIBAND = 21;
    private static final byte ERF_VARYING_LENGTH = 0x04;
    private static final int ERF_HEADER_BYTES = 16;
    private static final long NANOS_PER_SECOND = SECOND / NANOSECOND;

    private final OutputStream out;
    private final boolean erf;
    private final ByteBuffer header = ByteBuffer.allocate(16 + ERF_HEADER_BYTES);

    public PcapWriter(Path file, Fabric fabric) throws IOException {
        this(Files.newOutputStream(file), fabric);
    }

    public PcapWriter(OutputStream stream, Fabric fabric) throws IOException {
        erf = fabric.roce() == null;
        out = new BufferedOutputStream(stream, 1 << 16);
        out.write(ByteBuffer.allocate(24)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(NANOSECOND_MAGIC)
                .putShort((short) 2)
                .putShort((short) 4)
                .putLong(0)
                .putInt(0xffff)
                .putInt(erf ? LINK_TYPE_ERF : LINK_TYPE_ETHERNET)
                .array());
    }

    public void write(Observation.Capture frame) throws IOException {
        long seconds = frame.time() / SECOND;
        long nanos = frame.time() % SECOND / NANOSECOND;
        int length = frame.bytes().length;
        int recorded = length + (erf ? ERF_HEADER_BYTES : 0);
        header.clear().order(ByteOrder.LITTLE_ENDIAN);
        header.putInt((int) seconds).putInt((int) nanos).putInt(recorded).putInt(recorded);
        if (erf) {
            // ERF counts the fraction in 2^-32 s. Rounding up gives a reader the same nanosecond back.
            long fraction = ((nanos << 32) + NANOS_PER_SECOND - 1) / NANOS_PER_SECOND;
            header.putLong((seconds << 32) + fraction)
                    .put(ERF_INFINIBAND)
                    .put(ERF_VARYING_LENGTH)
                    .order(ByteOrder.BIG_ENDIAN);
            header.putShort((short) recorded).putShort((short) 0).putShort((short) length);
        }
        out.write(header.array(), 0, header.position());
        out.write(frame.bytes());
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
