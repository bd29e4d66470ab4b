package io.rdmasim.sim.ulp.rsocket;

import io.rdmasim.api.Access;
import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.host.verbs.Mr;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** The receiving half of an rsocket. It offers its ring to the peer one half at a time, and grants credits. */
final class RsReceiver {
    private final Mr ring;
    private final Mr scratch;
    private final int half;
    private final int entries;

    /** The unread bytes of each write. */
    private final ArrayDeque<Integer> messages = new ArrayDeque<>();

    private Target peerList = new Target(0, 0, RsSender.TARGETS);
    private int nextInPeerList = 1;
    private int offset;
    private int nextHalf = 1;

    /** How many bytes of the ring are free but have not been offered to the peer yet. */
    private int freed;

    private int consumed;
    private int consumedAtUpdate;

    RsReceiver(Rsocket socket, int ringBytes, int entries) {
        this.entries = entries;
        half = ringBytes / 2;
        freed = half;
        ring = socket.register(2L * half, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
        scratch = socket.register(Target.BYTES, 0);
    }

    Target half(int which) {
        return new Target(ring.address() + (long) which * half, ring.rkey(), half);
    }

    void begin(Target targetList) {
        peerList = targetList;
    }

    void arrived(int bytes) {
        if (bytes > half) {
            throw new RdmaException(Errno.EPROTO, "a write is longer than its target");
        }
        messages.add(bytes);
    }

    int read(ByteBuffer into) {
        int start = into.position();
        while (into.hasRemaining() && !messages.isEmpty()) {
            int length = messages.remove();
            int bytes = Math.min(Math.min(length, into.remaining()), 2 * half - offset);
            into.put(ring.read(offset, bytes));
            offset = (offset + bytes) % (2 * half);
            freed += bytes;
            if (bytes < length) {
                messages.addFirst(length - bytes);
            } else {
                consumed++;
            }
        }
        return into.position() - start;
    }

    boolean owesUpdate() {
        return freed >= half || consumed - consumedAtUpdate >= entries / 2;
    }

    /**
     * Builds a credit update. If a half of the ring is free, the update also writes it into the peer's target list
     * (rs_send_credits in librdmacm).
     */
    SendRequest update() {
        consumedAtUpdate = consumed;
        int message = RsMessage.of(RsMessage.CREDITS, (char) consumed + entries);
        if (freed < half) {
            return Rsocket.bare(message);
        }
        scratch.write(0, half(nextHalf).write(Target.newEntry()).array());
        long entry = peerList.address() + (long) nextInPeerList * Target.BYTES;
        freed -= half;
        nextHalf ^= 1;
        nextInPeerList = (nextInPeerList + 1) % peerList.length();
        return SendRequest.write(message, entry, peerList.rkey(), scratch.sge(0, Target.BYTES))
                .withImmediate(message)
                .inline();
    }
}
