package io.rdmasim.formats.evidence;

import io.rdmasim.formats.BadInputException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The bytes of a capture, counted so that an error can name its place. */
final class CaptureInput {
    /** Far above any frame. A larger length is damage, and must not be allocated. */
    static final int MAX_RECORD_BYTES = 16 << 20;

    private final InputStream in;
    private final String name;
    private long offset;
    private long recordStart;

    CaptureInput(InputStream in, String name) {
        this.in = in;
        this.name = name;
    }

    /** Reads the fixed start of the next record. Returns null at the end of the file. */
    byte @Nullable [] nextRecord(int length) throws IOException {
        recordStart = offset;
        byte[] bytes = in.readNBytes(length);
        return bytes.length == 0 ? null : whole(bytes, length);
    }

    /** Reads more of the record. It throws {@link EOFException} if the file ends first. */
    byte[] read(long length) throws IOException {
        if (length < 0 || length > MAX_RECORD_BYTES) {
            throw damaged("a record has an impossible length");
        }
        return whole(in.readNBytes((int) length), (int) length);
    }

    BadInputException refused(String cause) {
        return new BadInputException(name, cause);
    }

    BadInputException damaged(String cause) {
        return refused("the capture is damaged at byte " + recordStart + ": " + cause
                + "; editcap can save the packets before that");
    }

    private byte[] whole(byte[] bytes, int length) throws EOFException {
        if (bytes.length < length) {
            throw new EOFException();
        }
        offset += length;
        return bytes;
    }
}
