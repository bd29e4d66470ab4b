package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.Time;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.observe.Meter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue pair's send and receive queues, and the completions that retire their entries. */
public final class WorkQueues {

    /** Work that has made no progress for this long counts as stalled. */
    public static final long STALL = 100 * Time.MILLISECOND;

    private final Qp qp;
    private final Cq sendCq;
    private final Cq recvCq;
    private final @Nullable Srq srq;
    private final ReceiveQueue receives;
    private final int sendDepth;
    private final @Nullable SendRing ring;

    /** The receive that the message in progress goes to. */
    private @Nullable RecvWqe claimed;

    private @Nullable SendWqe oldestSend;
    private @Nullable SendWqe newestSend;
    private int sends;
    private Runnable onSendRoom = () -> {};
    private long lastPostedAt;
    private long progressAt;

    /** How many finished unsignalled sends still occupy the send queue. Only a later completion frees their entries. */
    private int unreported;

    WorkQueues(Qp qp, Cq sendCq, Cq recvCq, @Nullable Srq srq) {
        this.qp = qp;
        this.sendCq = sendCq;
        this.recvCq = recvCq;
        this.srq = srq;
        sendCq.pin();
        recvCq.pin();
        if (srq != null) {
            srq.pin();
        }
        Adapter adapter = qp.adapter();
        receives = new ReceiveQueue(
                adapter.queueSize(qp.capacity().maxRecv()), qp.capacity().maxRecvSge());
        sendDepth = adapter.queueSize(qp.capacity().maxSend());
        ring = adapter.hasByteRings() ? new SendRing(qp, sendDepth) : null;
    }

    public @Nullable SendWqe oldestSend() {
        return oldestSend;
    }

    public boolean usesSrq() {
        return srq != null;
    }

    /** Returns the number of the QP's SRQ, or 0 if it has none. */
    public int srqNumber() {
        return srq == null ? 0 : srq.number();
    }

    /** How many more requests the send queue takes. */
    public int sendRoom() {
        return sendDepth - sends - unreported;
    }

    /** Sets what runs when a finished send may have made room. */
    public void onSendRoom(Runnable listener) {
        onSendRoom = listener;
    }

    public int receiveDepth() {
        return receives.depth();
    }

    public void receiveFrom(ReceiveRing shared) {
        receives.use(shared);
    }

    /** Notes that the oldest send has made progress, so that it does not count as stalled. */
    public void progressed() {
        progressAt = qp.adapter().clock().now();
    }

    /** How long the oldest send has made no progress at {@code time}, or 0 if that is less than {@link #STALL}. */
    public long stalledFor(long time) {
        return oldestSend != null && qp.state() == QpState.RTS && time - progressAt >= STALL ? time - progressAt : 0;
    }

    long progressAt() {
        return progressAt;
    }

    int sendsOutstanding() {
        return sends;
    }

    int receivesPosted() {
        return receives.size() + (claimed == null ? 0 : 1);
    }

    long lastPostedAt() {
        return lastPostedAt;
    }

    /** The receive for the message in progress, taken from the queue if it has none yet. Null if none is posted. */
    public @Nullable RecvWqe claimReceive() {
        if (claimed == null) {
            claimed = srq != null ? srq.take() : receives.take();
        }
        return claimed;
    }

    public boolean hasClaimedReceive() {
        return claimed != null;
    }

    /** Retires the oldest send. An unsignalled one completes only if it failed. */
    public void completeSend(WcStatus status) {
        SendWqe wqe = requireNonNull(oldestSend);
        oldestSend = wqe.next;
        progressed();
        if (--sends == 0) {
            newestSend = null;
        }
        measure(wqe, status);
        SendRequest request = wqe.request;
        if (request.has(SendRequest.Flag.UNSIGNALLED) && status == WcStatus.SUCCESS) {
            unreported += qp.adapter().has(Quirk.SOFTWARE_RINGS) ? 0 : 1;
            onSendRoom.run();
            return;
        }
        unreported = 0;
        onSendRoom.run();
        int flags = request.has(SendRequest.Flag.WITH_IMMEDIATE) ? WorkCompletion.WITH_IMMEDIATE : 0;
        WorkCompletion completion = new WorkCompletion(
                request.wrId(), status, opcodeOf(request), wqe.length(), qp.number(), flags, 0, 0, 0);
        if (!complete(sendCq, completion, null) && !qp.adapter().has(Quirk.CQ_SURVIVES_OVERRUN)) {
            // The failure is deferred because the transport is in the middle of a step.
            qp.adapter().clock().after(0, () -> qp.fail(AsyncEvent.Type.QP_FATAL));
        }
    }

    /** Retires the claimed receive, for a message that ended with {@code last}. False if the completion was lost. */
    public boolean completeReceive(int length, Packet last) {
        Opcode opcode = last.opcode;
        boolean grh = qp.adapter().has(Quirk.LOOSE_FLAGS) || (opcode.hasDeth() && last.global != null);
        int flags = (grh ? WorkCompletion.GRH : 0)
                | (opcode.hasImmediate() ? WorkCompletion.WITH_IMMEDIATE : 0)
                | (opcode.hasInvalidate() ? WorkCompletion.WITH_INVALIDATE : 0);
        WorkCompletion.Opcode kind =
                opcode.isWrite() ? WorkCompletion.Opcode.RECV_RDMA_WITH_IMM : WorkCompletion.Opcode.RECV;
        WorkCompletion completion = new WorkCompletion(
                retireClaimed(),
                WcStatus.SUCCESS,
                kind,
                length,
                qp.number(),
                flags,
                last.immediate,
                last.sourceQp,
                last.slid);
        return complete(recvCq, completion, last);
    }

    public void failReceive(WcStatus status) {
        complete(
                recvCq,
                new WorkCompletion(retireClaimed(), status, WorkCompletion.Opcode.RECV, 0, qp.number(), 0, 0, 0, 0),
                null);
    }

    SendWqe addSend(SendRequest request) {
        requireSendRoom();
        return append(ring == null ? new SendWqe(qp, request) : ring.pass(new SendWqe(qp, request)));
    }

    SendWqe addInvalidSend(long wrId, WcStatus error) {
        requireSendRoom();
        return append(new SendWqe(wrId, error));
    }

    private void requireSendRoom() {
        if (sendRoom() <= 0) {
            throw new RdmaException(Errno.ENOMEM, "the send queue is full");
        }
    }

    private SendWqe append(SendWqe wqe) {
        if (newestSend == null) {
            oldestSend = wqe;
            progressed();
        } else {
            newestSend.next = wqe;
        }
        newestSend = wqe;
        sends++;
        lastPostedAt = qp.adapter().clock().now();
        wqe.postedAt = lastPostedAt;
        return wqe;
    }

    void addReceive(long wrId, Sge[] buffers) {
        if (srq != null) {
            throw new RdmaException(Errno.EINVAL, "the queue pair receives from a shared queue");
        }
        receives.post(wrId, buffers, qp.pd(), claimed == null ? 0 : 1);
        lastPostedAt = qp.adapter().clock().now();
    }

    void flushSends() {
        while (oldestSend != null) {
            completeSend(WcStatus.WR_FLUSH_ERR);
        }
    }

    /** Flushes the QP's receives. An SRQ keeps its unclaimed receives for the other QPs. */
    void flushReceives() {
        while (claimed != null || (srq == null && claimReceive() != null)) {
            failReceive(WcStatus.WR_FLUSH_ERR);
        }
    }

    /**
     * Records the SRQ receives that are lost when the QP is destroyed. Those it has taken are not returned to the SRQ.
     */
    void abandon() {
        long lost = claimed == null ? 0 : 1;
        if (qp.adapter().has(Quirk.DESTROY_DISCARDS_COMPLETIONS)) {
            lost += recvCq.discard(qp.number()).stream()
                    .filter(WorkQueues::isReceive)
                    .count();
            List<WorkCompletion> unused = sendCq.discard(qp.number());
        }
        if (srq != null && lost > 0) {
            srq.lost(qp.number(), lost);
        }
    }

    /** Lets the completion queues and the SRQ be destroyed. */
    void unpin() {
        sendCq.unpin();
        recvCq.unpin();
        if (srq != null) {
            srq.unpin();
        }
    }

    void discard() {
        receives.clear();
        claimed = null;
        oldestSend = null;
        newestSend = null;
        sends = 0;
        unreported = 0;
    }

    private long retireClaimed() {
        long wrId = requireNonNull(claimed).wrId();
        claimed = null;
        return wrId;
    }

    private boolean complete(Cq queue, WorkCompletion completion, @Nullable Packet last) {
        Recorder recorder = qp.adapter().recorder();
        WcStatus status = completion.status();
        boolean routine = status == WcStatus.SUCCESS || status == WcStatus.WR_FLUSH_ERR;
        recorder.observer().completed(status);
        if (!routine) {
            recorder.emit(new VerbsEvent.CompletionError(
                    recorder.now(), recorder.node(), status, completion.wrId(), qp.side()));
        } else if (recorder.isTracing()) {
            recorder.emit(
                    new VerbsEvent.Completion(recorder.now(), recorder.node(), qp.number(), status, completion.wrId()));
        }
        boolean stored = queue.offer(completion, last);
        if (!stored) {
            qp.events().failed(Check.CQ_DEPTH, 0, queue.depth());
            recorder.emit(new VerbsEvent.CqOverrun(recorder.now(), recorder.node(), qp.number()));
        }
        return stored;
    }

    private void measure(SendWqe wqe, WcStatus status) {
        Meter meter = qp.context.sendMeter;
        if (meter == null) {
            return;
        }
        if (status != WcStatus.SUCCESS) {
            meter.waited(wqe.postedAt);
            if (qp.context.countsSends && status != WcStatus.WR_FLUSH_ERR) {
                meter.failed();
            }
        } else if (qp.context.countsSends) {
            meter.succeeded(wqe.postedAt, wqe.length());
        }
    }

    private static boolean isReceive(WorkCompletion completion) {
        return completion.opcode() == WorkCompletion.Opcode.RECV
                || completion.opcode() == WorkCompletion.Opcode.RECV_RDMA_WITH_IMM;
    }

    private static WorkCompletion.Opcode opcodeOf(SendRequest request) {
        return switch (request.operation()) {
            case SEND -> WorkCompletion.Opcode.SEND;
            case WRITE -> WorkCompletion.Opcode.RDMA_WRITE;
            case READ -> WorkCompletion.Opcode.RDMA_READ;
            case COMPARE_SWAP -> WorkCompletion.Opcode.COMP_SWAP;
            case FETCH_ADD -> WorkCompletion.Opcode.FETCH_ADD;
            case BIND_MW -> WorkCompletion.Opcode.BIND_MW;
            case LOCAL_INVALIDATE -> WorkCompletion.Opcode.LOCAL_INV;
        };
    }
}
