package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.SendWqe;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Decodes what ib_uverbs_send_wr and rxe_send_wr have in common. The buffer holds one request, from its index 0. */
final class WorkRequests {
    static final int SGE_BYTES = 16;

    /** Where the union of an operation's own fields begins. */
    static final int TARGET_AT = 24;

    private static final int OPCODE_AT = 12;
    private static final int FLAGS_AT = 16;
    private static final int WORD_AT = 20;

    // These are the values of ibv_wr_opcode.
    private static final int WRITE = 0;
    private static final int WRITE_WITH_IMM = 1;
    private static final int SEND = 2;
    private static final int SEND_WITH_IMM = 3;
    private static final int READ = 4;
    private static final int COMPARE_SWAP = 5;
    private static final int FETCH_ADD = 6;
    private static final int LOCAL_INV = 7;
    private static final int BIND_MW = 8;
    private static final int SEND_WITH_INV = 9;

    // These are the bits of ibv_send_flags.
    private static final int FENCE = 1;
    private static final int SIGNALED = 2;
    private static final int SOLICITED = 4;
    private static final int INLINE = 8;

    private WorkRequests() {}

    static boolean isInline(ByteBuffer wr) {
        return (wr.getInt(FLAGS_AT) & INLINE) != 0;
    }

    static boolean isBind(ByteBuffer wr) {
        return wr.getInt(OPCODE_AT) == BIND_MW;
    }

    /** Reads a scatter list at the buffer's position. A length of 2 GiB or more is cut, and is still too long. */
    static Sge[] getBuffers(ByteBuffer in, int count) {
        Sge[] buffers = new Sge[count];
        Arrays.setAll(
                buffers,
                unused -> new Sge(
                        in.getLong(),
                        (int) Math.min(Integer.toUnsignedLong(in.getInt()), Integer.MAX_VALUE),
                        in.getInt()));
        return buffers;
    }

    /** Decodes any request but a bind, without its flags. {@code datagram} is null unless the QP is UD. */
    static SendRequest operation(ByteBuffer wr, Sge[] buffers, SendRequest.@Nullable Datagram datagram) {
        long id = wr.getLong(0);
        int word = wr.getInt(WORD_AT);
        long address = wr.getLong(TARGET_AT);
        int rkey = wr.getInt(TARGET_AT + 8);
        long operand = wr.getLong(TARGET_AT + 8);
        int atomicKey = wr.getInt(TARGET_AT + 24);
        return switch (wr.getInt(OPCODE_AT)) {
            case WRITE -> SendRequest.write(id, address, rkey, buffers);
            case WRITE_WITH_IMM ->
                SendRequest.write(id, address, rkey, buffers).withImmediate(Integer.reverseBytes(word));
            case SEND -> send(id, buffers, datagram);
            case SEND_WITH_IMM -> send(id, buffers, datagram).withImmediate(Integer.reverseBytes(word));
            case SEND_WITH_INV -> send(id, buffers, datagram).withInvalidate(word);
            case READ -> SendRequest.read(id, address, rkey, buffers);
            case COMPARE_SWAP ->
                SendRequest.compareSwap(id, address, atomicKey, operand, wr.getLong(TARGET_AT + 16), result(buffers));
            case FETCH_ADD -> SendRequest.fetchAdd(id, address, atomicKey, operand, result(buffers));
            case LOCAL_INV -> SendRequest.invalidate(id, word);
            default -> throw error(EINVAL);
        };
    }

    /** Adds a request's flags. The inline flag means something only on a SEND or a WRITE. */
    static SendRequest withFlags(SendRequest plain, ByteBuffer wr, boolean signalsAll) {
        int flags = wr.getInt(FLAGS_AT);
        boolean carriesData =
                plain.operation() == SendRequest.Operation.SEND || plain.operation() == SendRequest.Operation.WRITE;
        SendRequest request = (flags & FENCE) == 0 ? plain : plain.fenced();
        request = (flags & SOLICITED) == 0 ? request : request.solicited();
        request = isInline(wr) && carriesData ? request.inline() : request;
        return signalsAll || (flags & SIGNALED) != 0 ? request : request.unsignalled();
    }

    private static SendRequest send(long id, Sge[] buffers, SendRequest.@Nullable Datagram to) {
        return to == null
                ? SendRequest.send(id, buffers)
                : SendRequest.datagram(id, to.address(), to.qpNumber(), to.qkey(), buffers);
    }

    /** Returns where an atomic's result goes. As on hardware, the rest of a longer buffer is left alone. */
    private static Sge result(Sge[] buffers) {
        require(buffers.length == 1 && buffers[0].length() >= SendWqe.ATOMIC_BYTES, EINVAL);
        return new Sge(buffers[0].address(), SendWqe.ATOMIC_BYTES, buffers[0].lkey());
    }
}
