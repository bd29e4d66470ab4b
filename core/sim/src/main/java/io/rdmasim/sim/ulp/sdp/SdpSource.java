package io.rdmasim.sim.ulp.sdp;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.ulp.sdp.SdpMessage.Advert;
import io.rdmasim.sim.ulp.sdp.SdpMessage.Kind;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The sending half of an SDP socket. It keeps copied data and asynchronous sends in one ordered queue. */
final class SdpSource {
    /** Free space of at most this many bytes counts as a full send buffer. */
    private static final int LOW_MARK = 1024;

    private static final int INLINE_BYTES = 64;

    /** A process's own memory, which stays registered until {@code done} is told. */
    private record Pinned(Mr region, IntConsumer done) {}

    private static final class Pending {
        final @Nullable Pinned pinned;
        Payload bytes;
        int sent;
        long copiedAt;
        boolean refused;
        boolean cancelled;

        Pending(Payload bytes, @Nullable Pinned pinned) {
            this.bytes = bytes;
            this.pinned = pinned;
        }

        int left() {
            return bytes.length() - sent;
        }
    }

    private final SdpSocket socket;
    private final SdpChannel channel;
    private final int maxAdverts;
    private final ArrayDeque<Pending> queue = new ArrayDeque<>(2);

    /** The sends whose SrcAvail has not been answered. */
    private final ArrayDeque<Pending> advertised = new ArrayDeque<>(1);

    private SdpMode mode = SdpMode.COMBINED;
    private @Nullable Advert sinkBuffer;
    private int held;
    private boolean writing;
    private boolean cancelling;

    /**
     * How many Data and ModeChange messages the source has sent. Each cancels an outstanding SinkAvail, so one that
     * carries a lower count is stale.
     */
    private int invalidations;

    SdpSource(SdpSocket socket, SdpChannel channel, int maxAdverts) {
        this.socket = socket;
        this.channel = channel;
        this.maxAdverts = maxAdverts;
    }

    /** The copied bytes that no completion has freed yet. */
    int held() {
        return held;
    }

    int room() {
        return SdpChannel.WINDOW_BYTES - held > LOW_MARK ? SdpChannel.WINDOW_BYTES - held : 0;
    }

    int waiting() {
        return queue.size();
    }

    int copyIn(ByteBuffer from) {
        int start = from.position();
        while (from.hasRemaining() && room() > 0) {
            Pending last = queue.peekLast();
            if (last == null || last.pinned != null || last.bytes.length() == SdpMessage.PAYLOAD_BYTES) {
                last = new Pending(Payload.EMPTY, null);
                queue.add(last);
            }
            byte[] part = new byte
                    [Math.min(Math.min(from.remaining(), room()), SdpMessage.PAYLOAD_BYTES - last.bytes.length())];
            from.get(part);
            last.bytes = last.bytes.length() == 0
                    ? Payload.wrap(part)
                    : Payload.concat(List.of(last.bytes, Payload.wrap(part)));
            last.copiedAt = socket.copy(part.length);
            held += part.length;
        }
        return from.position() - start;
    }

    void pin(ByteBuffer from, IntConsumer done) {
        byte[] bytes = new byte[from.remaining()];
        from.get(bytes);
        Mr region = socket.register(bytes.length, Access.REMOTE_READ);
        region.store(region.address(), Payload.wrap(bytes));
        queue.add(new Pending(Payload.wrap(bytes), new Pinned(region, done)));
    }

    void cancel() {
        queue.forEach(each -> each.cancelled = each.pinned != null);
        if (!cancelling && !advertised.isEmpty()) {
            channel.queue(Kind.SRC_CANCEL, Payload.EMPTY);
        }
        cancelling = true;
    }

    void received(SdpMessage message) {
        switch (message.kind()) {
            case RDMA_RD_COMPL -> {
                Pending read = oldestAdvert();
                int bytes = message.fields(Integer.BYTES).getInt();
                SdpMessage.require(bytes > 0 && bytes <= read.left(), "more was read than was advertised");
                moved(read, bytes);
            }
            case SEND_SM -> {
                oldestAdvert().refused = true;
                advertised.remove();
                if (mode == SdpMode.COMBINED && !cancelling) {
                    changeMode(SdpMode.BUFFERED);
                }
            }
            case SINK_AVAIL -> {
                ByteBuffer fields = message.fields(Advert.BYTES + Integer.BYTES);
                // A current SinkAvail overrides the SrcAvails that crossed it on the wire, which the sink ignores.
                if (fields.getInt(Advert.BYTES) == invalidations) {
                    sinkBuffer = Advert.read(fields);
                    advertised.clear();
                }
            }
            case SINK_CANCEL -> {
                if (sinkBuffer != null) {
                    sinkBuffer = null;
                    channel.queue(Kind.SINK_CANCEL_ACK, Payload.EMPTY);
                }
            }
            default -> mode = mode.after(message);
        }
    }

    void advance() {
        while (!writing && step()) {}
    }

    /** Takes the next step for the oldest pending send, and returns whether there was one to take. */
    private boolean step() {
        if (cancelling) {
            return finishCancel();
        }
        Pending first = queue.peek();
        if (first == null) {
            return false;
        }
        if (!suitsZeroCopy(first)) {
            return advertised.isEmpty() && sendCopy(first);
        }
        if (sinkBuffer != null) {
            return write(first, sinkBuffer);
        }
        List<Pending> run = queue.stream()
                .takeWhile(this::suitsZeroCopy)
                .limit(maxAdverts + 1L)
                .toList();
        if (mode == SdpMode.COMBINED && run.size() > 1) {
            changeMode(SdpMode.PIPELINED);
        }
        return advertised.size() < Math.min(run.size(), maxAdverts) && advertise(run.get(advertised.size()));
    }

    private boolean suitsZeroCopy(Pending pending) {
        return pending.pinned != null
                && !pending.refused
                && mode != SdpMode.BUFFERED
                && pending.left() >= SdpMode.ZERO_COPY_BYTES;
    }

    private boolean sendCopy(Pending first) {
        if (mode == SdpMode.PIPELINED && queue.stream().allMatch(each -> each.pinned == null)) {
            changeMode(SdpMode.COMBINED);
        }
        int bytes = Math.min(first.left(), SdpMessage.PAYLOAD_BYTES);
        boolean copied = first.pinned == null;
        // A completion is due, so a partial buffer can wait for it and fill up meanwhile.
        boolean mayGrow = copied && bytes < SdpMessage.PAYLOAD_BYTES && queue.size() == 1 && channel.signalled() > 0;
        if (!socket.hasReached(first.copiedAt) || mayGrow || !channel.canSendData()) {
            return false;
        }
        channel.sendData(Kind.DATA, first.bytes.slice(first.sent, bytes), () -> held -= copied ? bytes : 0);
        socket.count(Counter.SDP_COPIED_BYTES, bytes);
        invalidateSinkBuffer();
        moved(first, bytes);
        return true;
    }

    private boolean advertise(Pending next) {
        if (!channel.canSendData()) {
            return false;
        }
        Mr region = requireNonNull(next.pinned).region;
        int inline = mode == SdpMode.COMBINED ? INLINE_BYTES : 0;
        Advert advert = new Advert(next.left(), region.rkey(), region.address() + next.sent);
        channel.sendData(Kind.SRC_AVAIL, advert.followedBy(next.bytes.slice(next.sent, inline)), () -> {});
        socket.count(Counter.SDP_COPIED_BYTES, inline);
        next.sent += inline;
        advertised.add(next);
        return true;
    }

    private boolean write(Pending first, Advert target) {
        if (!channel.canPost()) {
            return false;
        }
        int bytes = Math.min(first.left(), target.length());
        Sge source = requireNonNull(first.pinned).region.sge(first.sent, bytes);
        sinkBuffer = null;
        writing = true;
        channel.transfer(wrId -> SendRequest.write(wrId, target.address(), target.rkey(), source), () -> {
            writing = false;
            channel.queue(Kind.RDMA_WR_COMPL, SdpMessage.word(bytes));
            socket.count(Counter.SDP_WRITTEN_BYTES, bytes);
            moved(first, bytes);
        });
        return true;
    }

    private boolean finishCancel() {
        if (advertised.isEmpty()) {
            cancelling = false;
            queue.stream().filter(each -> each.cancelled).toList().forEach(this::finish);
        }
        return !cancelling;
    }

    private void moved(Pending pending, int bytes) {
        pending.sent += bytes;
        if (pending.left() == 0) {
            finish(pending);
        }
    }

    private void finish(Pending pending) {
        queue.remove(pending);
        advertised.remove(pending);
        Pinned pinned = pending.pinned;
        if (pinned != null) {
            socket.deregister(pinned.region);
            socket.inProcess(() -> pinned.done.accept(pending.sent));
        }
    }

    private Pending oldestAdvert() {
        SdpMessage.require(!advertised.isEmpty(), "an answer has come to no SrcAvail");
        return advertised.element();
    }

    private void changeMode(SdpMode next) {
        mode = next;
        channel.queue(Kind.MODE_CHANGE, next.change(false));
        socket.count(Counter.SDP_MODE_CHANGES, 1);
        invalidateSinkBuffer();
    }

    private void invalidateSinkBuffer() {
        invalidations++;
        sinkBuffer = null;
    }
}
