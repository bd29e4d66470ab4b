package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A queue pair's send and receive queues, and the completions that retire their entries. */
public final class WorkQueues {
    private static final EventType ERROR = EventType.notable(
            "wc.error", Field.number("qpn"), Field.choice("status", WcStatus.values()), Field.number("wr_id"));
    private static final EventType COMPLETION = EventType.detail(
            "wc.done", Field.number("qpn"), Field.choice("status", WcStatus.values()), Field.number("wr_id"));
    private static final EventType OVERRUN = EventType.notable("cq.overrun", Field.number("qpn"));

    private record RecvWqe(long wrId, Sge buffer) {}

    private final Qp qp;
    private final QpInit init;
    private final ArrayDeque<RecvWqe> receives = new ArrayDeque<>(1);
    private @Nullable SendWqe oldestSend;
    private @Nullable SendWqe newestSend;
    private int sends;

    WorkQueues(Qp qp, QpInit init) {
        this.qp = qp;
        this.init = init;
    }

    public @Nullable SendWqe oldestSend() {
        return oldestSend;
    }

    /** The buffer that the next message goes to, or null if none is posted. */
    public @Nullable Sge nextReceive() {
        return receives.isEmpty() ? null : receives.element().buffer;
    }

    /** Retires the oldest send. An unsignalled one completes only if it failed. */
    public void completeSend(WcStatus status) {
        SendWqe wqe = requireNonNull(oldestSend);
        oldestSend = wqe.next;
        if (--sends == 0) {
            newestSend = null;
        }
        SendRequest request = wqe.request;
        if (request.signalled() || status != WcStatus.SUCCESS) {
            WorkCompletion.Opcode opcode =
                    request.target() == null ? WorkCompletion.Opcode.SEND : WorkCompletion.Opcode.RDMA_WRITE;
            complete(
                    init.sendCq(),
                    new WorkCompletion(
                            request.wrId(),
                            status,
                            opcode,
                            request.buffer().length(),
                            qp.number(),
                            OptionalInt.empty(),
                            0,
                            0));
        }
    }

    /** Retires the oldest receive, for a message that ended with {@code last}. */
    public void completeReceive(int length, Packet last) {
        WorkCompletion.Opcode opcode =
                last.opcode.isWrite() ? WorkCompletion.Opcode.RECV_RDMA_WITH_IMM : WorkCompletion.Opcode.RECV;
        OptionalInt immediate = last.opcode.hasImmediate() ? OptionalInt.of(last.immediate) : OptionalInt.empty();
        complete(
                init.recvCq(),
                new WorkCompletion(
                        receives.remove().wrId,
                        WcStatus.SUCCESS,
                        opcode,
                        length,
                        qp.number(),
                        immediate,
                        last.sourceQp,
                        last.slid));
    }

    public void failReceive(WcStatus status) {
        complete(
                init.recvCq(),
                new WorkCompletion(
                        receives.remove().wrId,
                        status,
                        WorkCompletion.Opcode.RECV,
                        0,
                        qp.number(),
                        OptionalInt.empty(),
                        0,
                        0));
    }

    SendWqe addSend(SendRequest request) {
        if (sends == init.maxSend()) {
            throw new RdmaException(Errno.ENOMEM, "the send queue is full");
        }
        SendWqe wqe = new SendWqe(request);
        if (newestSend == null) {
            oldestSend = wqe;
        } else {
            newestSend.next = wqe;
        }
        newestSend = wqe;
        sends++;
        return wqe;
    }

    void addReceive(long wrId, Sge buffer) {
        if (receives.size() == init.maxRecv()) {
            throw new RdmaException(Errno.ENOMEM, "the receive queue is full");
        }
        receives.add(new RecvWqe(wrId, buffer));
    }

    void flushSends() {
        while (oldestSend != null) {
            completeSend(WcStatus.WR_FLUSH_ERR);
        }
    }

    void flushReceives() {
        while (!receives.isEmpty()) {
            failReceive(WcStatus.WR_FLUSH_ERR);
        }
    }

    void discard() {
        receives.clear();
        oldestSend = null;
        newestSend = null;
        sends = 0;
    }

    @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
    private void complete(CompletionQueue queue, WorkCompletion completion) {
        Recorder recorder = qp.adapter().recorder();
        WcStatus status = completion.status();
        boolean routine = status == WcStatus.SUCCESS || status == WcStatus.WR_FLUSH_ERR;
        recorder.observer().completed(status);
        recorder.emit(routine ? COMPLETION : ERROR, qp.number(), status.ordinal(), completion.wrId());
        if (!((Cq) queue).offer(completion)) {
            recorder.emit(OVERRUN, qp.number());
            // Not at once: the transport is in the middle of a step.
            qp.adapter().clock().after(0, qp::fail);
        }
    }
}
