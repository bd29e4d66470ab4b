package io.rdmasim.formats.run;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** Inflates a gzip file of several members that may break off, and tells how much of it their checksums have confirmed. */
final class GzipMembers extends GZIPInputStream {
    private long position;
    private boolean broken;

    GzipMembers(InputStream file) throws IOException {
        super(file, 1 << 16);
    }

    /** Reads inflated bytes. If the file breaks off, that reads as the end of the stream. */
    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        try {
            long before = position;
            // At the end of a member the superclass calls this method again, which must not count twice.
            int count = broken ? -1 : super.read(buffer, offset, length);
            position = before + Math.max(0, count);
            return count;
        } catch (EOFException e) {
            broken = true;
            return -1;
        }
    }

    /** Returns how many inflated bytes have been read. */
    long position() {
        return position;
    }

    /** Tells whether the file has ended inside a member. */
    boolean isBroken() {
        return broken;
    }

    /** Returns how many inflated bytes came from members whose checksums matched. Call it after reading to the end. */
    long confirmed() {
        // The inflater counts from 0 in each member.
        return broken ? position - inf.getBytesWritten() : position;
    }
}
