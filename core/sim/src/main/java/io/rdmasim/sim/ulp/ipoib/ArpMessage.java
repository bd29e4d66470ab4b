package io.rdmasim.sim.ulp.ipoib;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** ARP for IPv4 on InfiniBand. */
record ArpMessage(boolean isRequest, LinkAddress sender, Gid senderIp, LinkAddress target, Gid targetIp) {
    private static final char INFINIBAND = 32;
    private static final int BYTES = 8 + 2 * (LinkAddress.BYTES + Integer.BYTES);

    /** Decodes an ARP message, or returns null if it is too short. */
    static @Nullable ArpMessage decode(Payload bytes) {
        if (bytes.length() < BYTES) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(bytes.toArray()).position(6);
        return new ArpMessage(
                in.getChar() == 1,
                LinkAddress.read(in),
                Gid.ofIpv4(in.getInt()),
                LinkAddress.read(in),
                Gid.ofIpv4(in.getInt()));
    }

    Datagram encode() {
        ByteBuffer out = ByteBuffer.allocate(BYTES).putChar(INFINIBAND).putChar((char) Datagram.IPV4);
        out.put((byte) LinkAddress.BYTES).put((byte) Integer.BYTES).putChar((char) (isRequest ? 1 : 2));
        sender.write(out).putInt((int) senderIp.guid());
        target.write(out).putInt((int) targetIp.guid());
        return new Datagram(Datagram.ARP, Payload.wrap(out.array()), BYTES);
    }
}
