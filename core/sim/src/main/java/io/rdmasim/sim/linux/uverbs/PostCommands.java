package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSPC;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Srq;
import io.rdmasim.sim.linux.SystemCallException;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;

/** The commands that post lists of work requests. The rxe provider uses only POST_SEND, with no requests, as a doorbell. */
final class PostCommands {
    private static final int SEND_WR_BYTES = 56;
    private static final int RECV_WR_BYTES = 16;
    private static final int SGE_COUNT_AT = 8;

    private PostCommands() {}

    static void send(UserContext context, Request request) {
        UserQp user = context.handles.get(request.in.getInt(), UserQp.class);
        RxeSendQueue ring = user.sends();
        if (ring != null) {
            ring.ringDoorbell();
            return;
        }
        forEach(request, SEND_WR_BYTES, (wr, buffers) -> {
            SendRequest.Datagram datagram = user.qp().type() != QpType.UD
                    ? null
                    : new SendRequest.Datagram(
                            context.handles.get(wr.getInt(WorkRequests.TARGET_AT), AddressHandle.class),
                            wr.getInt(WorkRequests.TARGET_AT + 4),
                            wr.getInt(WorkRequests.TARGET_AT + 8));
            user.qp()
                    .postSend(WorkRequests.withFlags(
                            WorkRequests.operation(wr, buffers, datagram), wr, user.signalsAll()));
        });
    }

    static void receive(UserContext context, Request request) {
        Qp qp = context.handles.get(request.in.getInt(), UserQp.class).qp();
        forEach(request, RECV_WR_BYTES, (wr, buffers) -> qp.postRecv(wr.getLong(0), buffers));
    }

    static void sharedReceive(UserContext context, Request request) {
        Srq srq = context.handles.get(request.in.getInt(), UserSrq.class).srq();
        forEach(request, RECV_WR_BYTES, (wr, buffers) -> srq.postRecv(wr.getLong(0), buffers));
    }

    /** Posts each request of a list. If one fails, the response holds its number, counted from 1. */
    private static void forEach(Request request, int leastBytes, BiConsumer<ByteBuffer, Sge[]> post) {
        ByteBuffer in = request.in;
        int count = in.getInt();
        int buffersLeft = in.getInt();
        int size = in.getInt();
        require(count >= 0 && buffersLeft >= 0 && size >= leastBytes, EINVAL);
        require((long) count * size + (long) buffersLeft * WorkRequests.SGE_BYTES <= in.remaining(), ENOSPC);
        int first = in.position();
        in.position(first + count * size);
        for (int i = 0; i < count; i++) {
            ByteBuffer wr = in.slice(first + i * size, size).order(in.order());
            try {
                int buffers = wr.getInt(SGE_COUNT_AT);
                require(buffers >= 0 && buffers <= buffersLeft, EINVAL);
                buffersLeft -= buffers;
                post.accept(wr, WorkRequests.getBuffers(in, buffers));
            } catch (RdmaException | SystemCallException refusal) {
                request.out.putInt(i + 1);
                request.respond();
                throw refusal;
            }
        }
    }
}
