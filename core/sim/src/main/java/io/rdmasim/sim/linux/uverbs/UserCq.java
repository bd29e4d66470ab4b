package io.rdmasim.sim.linux.uverbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.GidEntry;
import io.rdmasim.api.Time;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.verbs.CompletionSink;
import io.rdmasim.sim.host.verbs.Cq;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Packet;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A real program's completion queue. As for a Java app that busy-polls, a completion can be seen only after the cost
 * {@code poll}. A program that waits for an event pays {@code wake_up} instead.
 */
final class UserCq implements CompletionSink {
    /** The size of ib_uverbs_wc. */
    static final int ENTRY_BYTES = 48;

    /** The opcodes in the order of ibv_wc_opcode, in which those of receives begin anew at 128. */
    private static final List<WorkCompletion.Opcode> OPCODES = List.of(WorkCompletion.Opcode.values());

    private static final int SEND_OPCODES = OPCODES.indexOf(WorkCompletion.Opcode.RECV);
    private static final int FIRST_RECEIVE_OPCODE = 128;

    private static final int IPV6_PACKET = 0x1;
    private static final int IPV4_PACKET = 0x2;
    private static final int UDP_PACKET = 0x8;

    private record Entry(long visibleAt, WorkCompletion completion, ByteBuffer encoded) {}

    final Cq cq;

    private final UserContext context;
    private final EventFile.@Nullable Source events;
    private final Timer nextVisible;
    private final ArrayDeque<Entry> inFlight = new ArrayDeque<>();

    /** The entries that a poll would find, except those that are in the ring. */
    private final ArrayDeque<ByteBuffer> visible = new ArrayDeque<>();

    private @Nullable RxeRing ring;

    /** Creates the queue. {@code events} is null if it has no channel. */
    UserCq(UserContext context, int depth, EventFile.@Nullable Source events) {
        this.context = context;
        this.events = events;
        nextVisible = context.machine.clock().timer(() -> reveal(context.machine.now()));
        cq = context.verbs.createCq(depth, this);
    }

    @Override
    public int size() {
        return inFlight.size() + visible.size() + (ring == null ? 0 : ring.unconsumed());
    }

    @Override
    public void add(WorkCompletion completion, @Nullable Packet last) {
        long delay = context.timeFor(Cost.POLL);
        inFlight.add(new Entry(context.machine.now() + delay, completion, encode(completion, last)));
        if (!nextVisible.isArmed()) {
            nextVisible.arm(delay);
        }
    }

    /** Discards the completions that the program cannot have seen. */
    @Override
    public List<WorkCompletion> discard(int qpNumber) {
        List<WorkCompletion> own = inFlight.stream()
                .map(Entry::completion)
                .filter(each -> each.qpNumber() == qpNumber)
                .toList();
        inFlight.removeIf(entry -> entry.completion.qpNumber() == qpNumber);
        return own;
    }

    @Override
    public void notifyOwner() {
        reveal(Time.NEVER);
        if (events != null) {
            events.raise(0);
        }
    }

    /** Arms the queue. Earlier completions raise no event, so the program's next poll must find them all. */
    void requestNotify(boolean solicitedOnly) {
        reveal(Time.NEVER);
        if (solicitedOnly) {
            cq.requestSolicitedNotify();
        } else {
            cq.requestNotify();
        }
    }

    /** Removes up to {@code most} entries, and returns them as an array of ib_uverbs_wc. */
    ByteBuffer take(long most) {
        ByteBuffer taken = UserMemory.newStruct(ENTRY_BYTES * (int) Math.min(most, visible.size()));
        while (taken.hasRemaining()) {
            taken.put(visible.remove().array());
        }
        return taken;
    }

    /** Moves the entries to a new ring that fits the queue's depth, and returns it. */
    RxeRing replaceRing(RxeRings rings) {
        RxeRing larger = rings.create(cq.depth(), ENTRY_BYTES, this::fillRing);
        if (ring != null) {
            List<ByteBuffer> unread = ring.takeBackUnconsumed(ENTRY_BYTES);
            Collections.reverse(unread);
            unread.forEach(visible::addFirst);
            rings.remove(ring);
        }
        ring = larger;
        return larger;
    }

    /** Releases the ring and the events of a destroyed queue, and returns how many of its events the program has read. */
    int stop() {
        nextVisible.cancel();
        if (ring != null) {
            requireNonNull(context.rings).remove(ring);
        }
        return events == null ? 0 : events.retire();
    }

    private void reveal(long time) {
        if (!inFlight.isEmpty()) {
            while (!inFlight.isEmpty() && inFlight.element().visibleAt <= time) {
                visible.add(inFlight.remove().encoded);
            }
            fillRing();
            context.machine.memoryChanged();
        }
        if (inFlight.isEmpty()) {
            nextVisible.cancel();
        } else {
            nextVisible.arm(inFlight.element().visibleAt - time);
        }
    }

    private void fillRing() {
        while (ring != null && ring.isMapped() && !visible.isEmpty()) {
            ring.produce(visible.remove());
        }
    }

    private ByteBuffer encode(WorkCompletion completion, @Nullable Packet last) {
        int opcode = OPCODES.indexOf(completion.opcode());
        ByteBuffer out = UserMemory.newStruct(ENTRY_BYTES)
                .putLong(completion.wrId())
                .putInt(completion.status().number());
        out.putInt(opcode < SEND_OPCODES ? opcode : FIRST_RECEIVE_OPCODE + opcode - SEND_OPCODES)
                .putInt(0);
        out.putInt(completion.byteLength());
        // Immediate data stays in network byte order, unlike an invalidated key.
        out.putInt(
                completion.has(WorkCompletion.WITH_IMMEDIATE)
                        ? Integer.reverseBytes(completion.word())
                        : completion.word());
        out.putInt(completion.qpNumber()).putInt(completion.sourceQp()).putInt(completion.flags());
        if (last != null) {
            Port port = context.device.port();
            Path reply = Path.replyTo(last, port);
            out.putShort((short) reply.pkeyIndex()).putShort((short) completion.sourceLid());
            out.put((byte) (last.isRoce() && last.opcode.hasDeth() ? packetType(last.route()) : reply.serviceLevel()))
                    .put((byte) reply.pathBits());
        }
        return out;
    }

    /**
     * Returns what NVIDIA's adapters report in place of the service level of a datagram on RoCE. UCX finds the destination GID
     * in the GRH by it, and would drop every IPv4 datagram without it (uct_ud_iface_check_grh).
     */
    private static int packetType(GlobalRoute route) {
        return route.type() != GidEntry.Type.ROCE_V2 ? 0 : UDP_PACKET | (route.isIpv4() ? IPV4_PACKET : IPV6_PACKET);
    }
}
