package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Packet;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A completion queue as bytes: the driver writes each ib_uverbs_wc, and the library reads it. */
final class CompletionRing implements Completions {
    private static final int ENTRY_BYTES = 48;
    private static final int FIRST_RECEIVE_OPCODE = 128;
    private static final List<WorkCompletion.Opcode> OPCODES = List.of(WorkCompletion.Opcode.values());
    private static final int SEND_OPCODES = OPCODES.indexOf(WorkCompletion.Opcode.RECV);

    private record Written(long at, WorkCompletion completion) {}

    private final Recorder recorder;
    private final SharedRing ring;

    /** The completions as the driver wrote them. They serve only to detect that the library reads something else. */
    private final ArrayDeque<Written> written = new ArrayDeque<>();

    private boolean noted;

    CompletionRing(Adapter adapter, int depth) {
        recorder = adapter.recorder();
        ring = new SharedRing(
                depth, ENTRY_BYTES, SharedRing.DRIVER_OFFSET, adapter.quirks().rxeSlotOffset());
    }

    @Override
    public int size() {
        return ring.size();
    }

    @Override
    public void add(WorkCompletion completion, @Nullable Packet last) {
        int opcode = OPCODES.indexOf(completion.opcode());
        ByteBuffer entry = ring.newEntry()
                .putLong(completion.wrId())
                .putInt(completion.status().number());
        entry.putInt(opcode < SEND_OPCODES ? opcode : FIRST_RECEIVE_OPCODE + opcode - SEND_OPCODES)
                .putInt(0);
        entry.putInt(completion.byteLength()).putInt(completion.word()).putInt(completion.qpNumber());
        entry.putInt(completion.sourceQp())
                .putInt(completion.flags())
                .putChar((char) 0)
                .putChar((char) completion.sourceLid());
        written.add(new Written(ring.produce(entry), completion));
    }

    @Override
    public WorkCompletion remove() {
        long at = ring.nextToConsume();
        WorkCompletion read = decode(ring.consume());
        Written original = written.remove();
        if (!noted && !read.equals(original.completion)) {
            noted = true;
            recorder.emit(new EvidenceEvent.CompletionAltered(
                    recorder.now(),
                    recorder.node(),
                    original.at,
                    at,
                    original.completion.wrId(),
                    original.completion.status().number(),
                    read.wrId(),
                    read.status().number()));
        }
        return read;
    }

    /** Discards nothing, because the library owns the consumer index and the driver cannot take entries back. */
    @Override
    public List<WorkCompletion> discard(int qpNumber) {
        return List.of();
    }

    /** Decodes an entry. One with an unknown status or opcode gets the status LOC_QP_OP_ERR. */
    private static WorkCompletion decode(ByteBuffer entry) {
        int number = entry.getInt(12);
        boolean receive = number == FIRST_RECEIVE_OPCODE || number == FIRST_RECEIVE_OPCODE + 1;
        boolean known = receive || (number >= 0 && number < SEND_OPCODES);
        WcStatus status = Stream.of(WcStatus.values())
                .filter(each -> known && each.number() == entry.getInt(8))
                .findFirst()
                .orElse(WcStatus.LOC_QP_OP_ERR);
        return new WorkCompletion(
                entry.getLong(0),
                status,
                OPCODES.get(receive ? SEND_OPCODES + number - FIRST_RECEIVE_OPCODE : known ? number : 0),
                /* byteLength= */ entry.getInt(20),
                /* qpNumber= */ entry.getInt(28),
                /* flags= */ entry.getInt(36),
                /* word= */ entry.getInt(24),
                /* sourceQp= */ entry.getInt(32),
                /* sourceLid= */ entry.getChar(42));
    }
}
