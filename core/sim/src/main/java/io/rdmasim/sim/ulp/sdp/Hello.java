package io.rdmasim.sim.ulp.sdp;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.util.List;

/** SDP's Hello, the private data of a REQ, or its HelloAck, the private data of a REP. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
record Hello(int bufs, int maxAdverts) {
    private static final byte VERSION = 0x11;
    private static final int HELLO_BYTES = 92;
    private static final int ACK_BYTES = 196;

    /** Decodes a Hello or a HelloAck. A peer with smaller buffers is refused, not served with smaller messages. */
    static Hello decode(ByteBuffer privateData, boolean isAck) {
        SdpMessage message = SdpMessage.decode(Payload.wrap(privateData.array()));
        ByteBuffer fields = message.fields(12);
        SdpMessage.require(
                message.kind() == (isAck ? SdpMessage.Kind.HELLO_ACK : SdpMessage.Kind.HELLO)
                        && fields.get(0) == VERSION
                        && fields.getInt(isAck ? 4 : 8) >= SdpMessage.BUFFER_BYTES,
                "the peer's Hello is not one of SDP 1.1");
        return new Hello(message.bufs(), Byte.toUnsignedInt(fields.get(3)));
    }

    byte[] encode(IpCmHeader addresses) {
        ByteBuffer body =
                body(HELLO_BYTES, addresses.destination().isIpv4() ? 4 : 6).putInt(SdpMessage.BUFFER_BYTES);
        body.putChar((char) addresses.sourcePort()).putChar((char) 0);
        for (Gid address : List.of(addresses.source(), addresses.destination())) {
            body.putLong(address.prefix()).putLong(address.isIpv4() ? address.guid() & 0xffff_ffffL : address.guid());
        }
        return message(SdpMessage.Kind.HELLO, body);
    }

    byte[] encodeAck() {
        return message(SdpMessage.Kind.HELLO_ACK, body(ACK_BYTES, 0));
    }

    private ByteBuffer body(int messageBytes, int ipVersion) {
        return ByteBuffer.allocate(messageBytes - SdpMessage.HEADER_BYTES)
                .put(VERSION)
                .put((byte) (ipVersion << 4))
                .put((byte) 0)
                .put((byte) maxAdverts)
                .putInt(SdpMessage.BUFFER_BYTES);
    }

    private byte[] message(SdpMessage.Kind kind, ByteBuffer body) {
        return new SdpMessage(kind, bufs, 0, 0, Payload.wrap(body.array()))
                .encode()
                .toArray();
    }
}
