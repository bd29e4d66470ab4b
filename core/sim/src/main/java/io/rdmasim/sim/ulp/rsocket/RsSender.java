package io.rdmasim.sim.ulp.rsocket;

import io.rdmasim.api.Access;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;

/** Copies the process's bytes into a ring, and writes them to where the target list says. */
final class RsSender {
    static final int TARGETS = 2;
    static final int INLINE_BYTES = 64;

    private static final int LEAST_ROOM = 2048;

    /**
     * The first write of a send is short, so that the wire is busy while the next is copied (RS_OLAP_START_SIZE in
     * rsend).
     */
    private static final int FIRST_TRANSFER = 2048;

    private static final int LONGEST_TRANSFER = 65_536;

    private final QueuePair qp;
    private final Mr ring;
    private final int ringBytes;

    /** The target list, into which the peer writes each half of its ring that becomes free. */
    private final Mr targets;

    private int target;
    private int offset;
    private int room;
    private int entries;
    private char sequence;
    private char limit;

    RsSender(Rsocket socket, QueuePair qp, int ringBytes, int entries) {
        this.qp = qp;
        this.ringBytes = ringBytes;
        this.entries = entries;
        ring = socket.register(ringBytes, Access.LOCAL_WRITE);
        targets = socket.register(TARGETS * Target.BYTES, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
        room = ringBytes;
    }

    Target targetList() {
        return new Target(targets.address(), targets.rkey(), TARGETS);
    }

    void begin(Target first, int credits) {
        setTarget(first);
        limit = (char) credits;
    }

    void creditsReach(int newLimit) {
        limit = (char) newLimit;
    }

    boolean canSend() {
        return entries > 0 && room >= LEAST_ROOM && sequence != limit && target().length() > 0;
    }

    boolean isIdle() {
        return room == ringBytes;
    }

    int send(ByteBuffer from) {
        int start = from.position();
        for (int most = FIRST_TRANSFER; from.hasRemaining() && canSend(); most = Math.min(2 * most, LONGEST_TRANSFER)) {
            Target to = target();
            byte[] bytes = new byte[Math.min(Math.min(most, from.remaining()), Math.min(room, to.length()))];
            from.get(bytes);
            int message = RsMessage.of(RsMessage.DATA, bytes.length);
            SendRequest write = SendRequest.write(message, to.address(), to.rkey(), place(Payload.wrap(bytes)))
                    .withImmediate(message);
            qp.postSend(bytes.length <= INLINE_BYTES ? write.inline() : write);
            sequence++;
            entries--;
            room -= bytes.length;
            setTarget(new Target(to.address() + bytes.length, to.rkey(), to.length() - bytes.length));
            target = to.length() == bytes.length ? (target + 1) % TARGETS : target;
        }
        return from.position() - start;
    }

    void sent(int bytes) {
        entries++;
        room += bytes;
    }

    /** Copies bytes into the send ring and returns their scatter list, which has two entries if they wrap around. */
    private Sge[] place(Payload bytes) {
        int first = Math.min(bytes.length(), ringBytes - offset);
        Sge head = ring.sge(offset, first);
        Sge tail = ring.sge(0, bytes.length() - first);
        ring.store(head.address(), bytes.slice(0, first));
        ring.store(tail.address(), bytes.slice(first, tail.length()));
        offset = (offset + bytes.length()) % ringBytes;
        return tail.length() == 0 ? new Sge[] {head} : new Sge[] {head, tail};
    }

    private Target target() {
        return Target.read(Target.newEntry()
                .put(targets.read((long) target * Target.BYTES, Target.BYTES))
                .flip());
    }

    private void setTarget(Target value) {
        targets.write(
                (long) target * Target.BYTES, value.write(Target.newEntry()).array());
    }
}
