package io.rdmasim.sim.ulp.sdp;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An SDP message: the Base Sockets Direct Header (BSDH) and the body that follows it.
 *
 * @param bufs how many receives its sender has posted
 */
record SdpMessage(Kind kind, int bufs, int seq, int ack, Payload body) {
    static final int HEADER_BYTES = 16;
    static final int BUFFER_BYTES = 16_384;
    static final int PAYLOAD_BYTES = BUFFER_BYTES - HEADER_BYTES;

    /** The message ids. */
    enum Kind {
        HELLO(0x00),
        HELLO_ACK(0x01),
        DISCONNECT(0x02),
        ABORT(0x03),
        SEND_SM(0x04),
        RDMA_WR_COMPL(0x05),
        RDMA_RD_COMPL(0x06),
        MODE_CHANGE(0x07),
        SRC_CANCEL(0x08),
        SINK_CANCEL(0x09),
        SINK_CANCEL_ACK(0x0a),
        SINK_AVAIL(0xfd),
        SRC_AVAIL(0xfe),
        DATA(0xff);

        final int mid;

        Kind(int mid) {
            this.mid = mid;
        }
    }

    /** An advertised buffer, with which the body of a SrcAvail or a SinkAvail begins. */
    record Advert(int length, int rkey, long address) {
        static final int BYTES = 16;

        static Advert read(ByteBuffer body) {
            return new Advert(body.getInt(), body.getInt(), body.getLong());
        }

        Payload followedBy(Payload rest) {
            return Payload.concat(List.of(
                    Payload.wrap(ByteBuffer.allocate(BYTES)
                            .putInt(length)
                            .putInt(rkey)
                            .putLong(address)
                            .array()),
                    rest));
        }

        Advert after(int bytes) {
            return new Advert(length - bytes, rkey, address + bytes);
        }
    }

    static SdpMessage decode(Payload bytes) {
        require(bytes.length() >= HEADER_BYTES, "a message is shorter than its header");
        ByteBuffer header = ByteBuffer.wrap(bytes.slice(0, HEADER_BYTES).toArray());
        int mid = Byte.toUnsignedInt(header.get(0));
        int length = header.getInt(4);
        Optional<Kind> kind =
                Stream.of(Kind.values()).filter(each -> each.mid == mid).findFirst();
        require(
                kind.isPresent() && length >= HEADER_BYTES && length <= bytes.length(),
                "a message has a bad id or length");
        return new SdpMessage(
                kind.orElseThrow(),
                header.getChar(2),
                header.getInt(8),
                header.getInt(12),
                bytes.slice(HEADER_BYTES, length - HEADER_BYTES));
    }

    static Payload word(int value) {
        return Payload.wrap(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
    }

    static void require(boolean valid, String cause) {
        if (!valid) {
            throw new RdmaException(Errno.EPROTO, cause);
        }
    }

    Payload encode() {
        byte[] bytes = new byte[length()];
        ByteBuffer.wrap(bytes)
                .put((byte) kind.mid)
                .put((byte) 0)
                .putChar((char) bufs)
                .putInt(length())
                .putInt(seq)
                .putInt(ack);
        body.copyTo(bytes, HEADER_BYTES);
        return Payload.wrap(bytes);
    }

    /** The first bytes of the body. */
    ByteBuffer fields(int bytes) {
        require(body.length() >= bytes, "a " + kind + " is too short");
        return ByteBuffer.wrap(body.slice(0, bytes).toArray());
    }

    boolean isCreditUpdate() {
        return kind == Kind.DATA && body.length() == 0;
    }

    String asReceived() {
        return String.format(
                Locale.ROOT, "RECV BSDH <%04x:00:%02x:%08x:%08x:%08x>", bufs, kind.mid, length(), seq, ack);
    }

    /** Formats a sent header for the log. The driver logs it at completion, still in network byte order. */
    String asSent() {
        return String.format(
                Locale.ROOT,
                "SENT BSDH <%04x:00:%02x:%08x:%08x:%08x>",
                Integer.reverseBytes(bufs) >>> 16,
                kind.mid,
                Integer.reverseBytes(length()),
                Integer.reverseBytes(seq),
                Integer.reverseBytes(ack));
    }

    private int length() {
        return HEADER_BYTES + body.length();
    }
}
