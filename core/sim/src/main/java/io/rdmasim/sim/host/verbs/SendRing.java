package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.checked;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.SendRequest.Flag;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.Recorder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A send queue as bytes: the library writes each rxe_send_wqe, and the driver reads it at the doorbell. Inline data is
 * encoded as its scatter list, because it is copied at the same instant. An address handle or a window's binding is
 * encoded as a placeholder number.
 */
final class SendRing {
    private static final int OPCODE_AT = 12;
    private static final int FLAGS_AT = 16;
    private static final int WORD_AT = 20;
    private static final int TARGET_AT = 24;
    private static final int HANDLE_AT = 36;
    private static final int LENGTH_AT = 184;
    private static final int SGE_COUNT_AT = 196;
    private static final int SGES_AT = 208;
    private static final int SGE_BYTES = 16;
    private static final int HANDLE = 1;

    private static final int FENCE = 1;
    private static final int SIGNALLED = 2;
    private static final int SOLICITED = 4;
    private static final int INLINE = 8;

    private record WrOpcode(Operation operation, @Nullable Flag option) {}

    /** ibv_wr_opcode, by number. */
    private static final List<WrOpcode> OPCODES = List.of(
            new WrOpcode(Operation.WRITE, null),
            new WrOpcode(Operation.WRITE, Flag.WITH_IMMEDIATE),
            new WrOpcode(Operation.SEND, null),
            new WrOpcode(Operation.SEND, Flag.WITH_IMMEDIATE),
            new WrOpcode(Operation.READ, null),
            new WrOpcode(Operation.COMPARE_SWAP, null),
            new WrOpcode(Operation.FETCH_ADD, null),
            new WrOpcode(Operation.LOCAL_INVALIDATE, null),
            new WrOpcode(Operation.BIND_MW, null),
            new WrOpcode(Operation.SEND, Flag.WITH_INVALIDATE));

    private final Qp qp;
    private final SharedRing ring;
    private boolean noted;

    SendRing(Qp qp, int depth) {
        this.qp = qp;
        ring = new SharedRing(
                depth,
                SGES_AT + SGE_BYTES * qp.capacity().maxSendSge(),
                qp.adapter().quirks().rxeSlotOffset(),
                SharedRing.DRIVER_OFFSET);
    }

    /** Passes a request through the ring, and returns it as the driver reads it. An invalid one gets LOC_QP_OP_ERR. */
    SendWqe pass(SendWqe posted) {
        ByteBuffer written = encode(posted);
        long writtenAt = ring.produce(written);
        long readAt = ring.nextToConsume();
        ByteBuffer read = ring.consume();
        if (!noted && !read.duplicate().clear().equals(written.duplicate().clear())) {
            noted = true;
            Recorder recorder = qp.adapter().recorder();
            recorder.emit(new EvidenceEvent.RequestAltered(
                    recorder.now(),
                    recorder.node(),
                    qp.number(),
                    writtenAt,
                    readAt,
                    written.getInt(OPCODE_AT),
                    written.getInt(LENGTH_AT),
                    read.getInt(OPCODE_AT),
                    read.getInt(LENGTH_AT)));
        }
        try {
            SendRequest request = decode(read, posted.request.target());
            // Checking a bind gives its window a new key, so it must not be done twice.
            return request.operation() == Operation.BIND_MW ? posted : new SendWqe(qp, request);
        } catch (RdmaException senseless) {
            posted.localError = WcStatus.LOC_QP_OP_ERR;
            return posted;
        }
    }

    private ByteBuffer encode(SendWqe wqe) {
        SendRequest request = wqe.request;
        Flag option = request.has(Flag.WITH_IMMEDIATE)
                ? Flag.WITH_IMMEDIATE
                : request.has(Flag.WITH_INVALIDATE) ? Flag.WITH_INVALIDATE : null;
        ByteBuffer entry =
                ring.newEntry().putLong(request.wrId()).putInt(request.buffers().size());
        entry.putInt(OPCODES.indexOf(new WrOpcode(request.operation(), option)));
        entry.putInt((request.has(Flag.FENCE) ? FENCE : 0)
                | (request.has(Flag.UNSIGNALLED) ? 0 : SIGNALLED)
                | (request.has(Flag.SOLICITED) ? SOLICITED : 0)
                | (request.has(Flag.INLINE) ? INLINE : 0));
        entry.putInt(request.word());
        if (request.target() instanceof SendRequest.Remote remote) {
            entry.putLong(remote.address());
            if (request.operation() == Operation.COMPARE_SWAP) {
                entry.putLong(remote.compare()).putLong(remote.swapOrAdd());
            } else if (request.operation() == Operation.FETCH_ADD) {
                entry.putLong(remote.swapOrAdd()).putLong(0);
            }
            entry.putInt(remote.rkey());
        } else if (request.target() != null) {
            entry.putInt(HANDLE_AT, HANDLE);
        }
        if (request.target() instanceof SendRequest.Datagram datagram) {
            entry.putInt(datagram.qpNumber()).putInt(datagram.qkey());
        }
        entry.putInt(LENGTH_AT, wqe.length())
                .putInt(SGE_COUNT_AT, request.buffers().size())
                .position(SGES_AT);
        request.buffers()
                .forEach(
                        sge -> entry.putLong(sge.address()).putInt(sge.length()).putInt(sge.lkey()));
        return entry;
    }

    private SendRequest decode(ByteBuffer entry, SendRequest.@Nullable Target byHandle) {
        WrOpcode opcode = OPCODES.get(checked("the opcode", entry.getInt(OPCODE_AT), 0, OPCODES.size() - 1));
        Sge[] buffers = new Sge
                [checked(
                        "the buffers",
                        entry.getInt(SGE_COUNT_AT),
                        0,
                        qp.capacity().maxSendSge())];
        entry.position(SGES_AT);
        Arrays.setAll(buffers, unused -> new Sge(entry.getLong(), entry.getInt(), entry.getInt()));
        SendRequest request =
                plain(entry, opcode.operation, entry.getInt(HANDLE_AT) == HANDLE ? byHandle : null, buffers);
        if (opcode.option != null) {
            int word = entry.getInt(WORD_AT);
            request = opcode.option == Flag.WITH_IMMEDIATE ? request.withImmediate(word) : request.withInvalidate(word);
        }
        int flags = entry.getInt(FLAGS_AT);
        request = (flags & FENCE) == 0 ? request : request.fenced();
        request = (flags & SOLICITED) == 0 ? request : request.solicited();
        request = (flags & INLINE) == 0 ? request : request.inline();
        return (flags & SIGNALLED) == 0 ? request.unsignalled() : request;
    }

    private static SendRequest plain(
            ByteBuffer entry, Operation operation, SendRequest.@Nullable Target byHandle, Sge[] buffers) {
        long wrId = entry.getLong(0);
        long address = entry.getLong(TARGET_AT);
        long operand = entry.getLong(TARGET_AT + 8);
        int atomicKey = entry.getInt(TARGET_AT + 24);
        Sge result = buffers.length == 0 ? new Sge(0, 0, 0) : buffers[0];
        return switch (operation) {
            case SEND ->
                byHandle instanceof SendRequest.Datagram to
                        ? SendRequest.datagram(
                                wrId, to.address(), entry.getInt(TARGET_AT), entry.getInt(TARGET_AT + 4), buffers)
                        : SendRequest.send(wrId, buffers);
            case WRITE -> SendRequest.write(wrId, address, (int) operand, buffers);
            case READ -> SendRequest.read(wrId, address, (int) operand, buffers);
            case COMPARE_SWAP ->
                SendRequest.compareSwap(wrId, address, atomicKey, operand, entry.getLong(TARGET_AT + 16), result);
            case FETCH_ADD -> SendRequest.fetchAdd(wrId, address, atomicKey, operand, result);
            case LOCAL_INVALIDATE -> SendRequest.invalidate(wrId, entry.getInt(WORD_AT));
            case BIND_MW -> {
                if (!(byHandle instanceof SendRequest.Binding to)) {
                    throw new RdmaException(Errno.EINVAL, "there is no such window");
                }
                yield SendRequest.bind(wrId, to.window(), to.region(), to.offset(), to.length(), to.access());
            }
        };
    }
}
