package io.rdmasim.sim.ulp.sdp;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.ulp.sdp.SdpMessage.Advert;
import io.rdmasim.sim.ulp.sdp.SdpMessage.Kind;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of an SDP socket. An asynchronous receive fetches advertised data by READ. A plain receive answers
 * with SendSm, which asks the source to copy the data.
 */
final class SdpSink {
    private static final class Receive {
        final ByteBuffer buffer;
        final IntConsumer done;
        int filled;
        boolean cancelled;

        Receive(ByteBuffer buffer, IntConsumer done) {
            this.buffer = buffer;
            this.done = done;
        }
    }

    private final SdpSocket socket;
    private final SdpChannel channel;
    private final ArrayDeque<Payload> unread = new ArrayDeque<>(2);
    private final ArrayDeque<Advert> adverts = new ArrayDeque<>(1);
    private final ArrayDeque<Receive> receives = new ArrayDeque<>(1);

    private SdpMode mode = SdpMode.COMBINED;
    private int unreadBytes;
    private boolean ended;
    private boolean reading;
    private boolean sourceCancels;

    /**
     * Whether copied data is due after a SendSm. Until it comes, later SrcAvails are refused too, to keep the order.
     */
    private boolean awaitsCopy;

    /** The oldest receive's memory, while a SinkAvail offers it. */
    private @Nullable Mr offered;

    /**
     * How many Data and ModeChange messages have arrived. A SinkAvail carries this so the source can tell if it is
     * stale.
     */
    private int invalidations;

    SdpSink(SdpSocket socket, SdpChannel channel) {
        this.socket = socket;
        this.channel = channel;
    }

    int unreadBytes() {
        return unreadBytes;
    }

    boolean hasUndelivered() {
        return unreadBytes > 0 || !adverts.isEmpty();
    }

    boolean hasEnded() {
        return ended;
    }

    int copyOut(ByteBuffer into) {
        if (!receives.isEmpty() || !into.hasRemaining()) {
            return 0;
        }
        int bytes = takeUnread(into);
        if (into.hasRemaining() && !adverts.isEmpty()) {
            awaitsCopy = true;
            refuseAdverts();
        }
        return bytes == 0 && ended ? -1 : bytes;
    }

    void post(ByteBuffer buffer, IntConsumer done) {
        receives.add(new Receive(buffer, done));
    }

    void cancel() {
        if (offered != null && !receives.element().cancelled) {
            channel.queue(Kind.SINK_CANCEL, Payload.EMPTY);
        }
        receives.forEach(receive -> receive.cancelled = true);
    }

    void received(SdpMessage message) {
        switch (message.kind()) {
            case DATA -> {
                awaitsCopy = false;
                invalidateOffer();
                keep(message.body());
            }
            case SRC_AVAIL -> advertised(message);
            case SRC_CANCEL -> sourceCancels = !adverts.isEmpty();
            case RDMA_WR_COMPL -> {
                int bytes = message.fields(Integer.BYTES).getInt();
                SdpMessage.require(
                        offered != null
                                && bytes > 0
                                && bytes <= receives.element().buffer.remaining(),
                        "more was written than was offered");
                fill(requireNonNull(offered), bytes);
                offered = null;
                complete(receives.element().filled);
            }
            case SINK_CANCEL_ACK -> withdrawOffer();
            case DISCONNECT -> {
                ended = true;
                withdrawOffer();
                socket.tellReadable();
            }
            default -> {
                mode = mode.after(message);
                invalidateOffer();
            }
        }
    }

    void advance() {
        while (!reading && offered == null) {
            if (sourceCancels) {
                sourceCancels = false;
                refuseAdverts();
            }
            Receive first = receives.peek();
            if (first == null || !serve(first)) {
                return;
            }
        }
    }

    /** Fills the oldest receive as far as possible, and returns whether it has completed. */
    private boolean serve(Receive first) {
        first.filled += first.cancelled ? 0 : takeUnread(first.buffer);
        if (!first.cancelled && first.buffer.hasRemaining() && !adverts.isEmpty()) {
            if (channel.canPost()) {
                read(first);
            }
            return false;
        }
        if (first.filled > 0 || first.cancelled || ended) {
            complete(first.filled > 0 || first.cancelled ? first.filled : -1);
            return true;
        }
        if (first.buffer.remaining() >= SdpMode.ZERO_COPY_BYTES) {
            requestZeroCopy(first);
        }
        return false;
    }

    private void requestZeroCopy(Receive large) {
        if (mode == SdpMode.BUFFERED) {
            mode = SdpMode.COMBINED;
            channel.queue(Kind.MODE_CHANGE, mode.change(true));
            socket.count(Counter.SDP_MODE_CHANGES, 1);
        } else if (mode == SdpMode.PIPELINED && !awaitsCopy) {
            Mr region = socket.register(large.buffer.remaining(), Access.LOCAL_WRITE | Access.REMOTE_WRITE);
            offered = region;
            channel.queue(
                    Kind.SINK_AVAIL,
                    new Advert(large.buffer.remaining(), region.rkey(), region.address())
                            .followedBy(SdpMessage.word(invalidations)));
        }
    }

    private void advertised(SdpMessage message) {
        Advert advert = Advert.read(message.fields(Advert.BYTES));
        Payload inline = message.body().slice(Advert.BYTES, message.body().length() - Advert.BYTES);
        SdpMessage.require(advert.length() > inline.length(), "a SrcAvail advertises nothing");
        if (offered == null) {
            adverts.add(advert.after(inline.length()));
            keep(inline);
            if (awaitsCopy) {
                refuseAdverts();
            }
        }
    }

    private void read(Receive into) {
        Advert advert = adverts.element();
        int bytes = Math.min(advert.length(), into.buffer.remaining());
        Mr region = socket.register(bytes, Access.LOCAL_WRITE);
        reading = true;
        channel.transfer(wrId -> SendRequest.read(wrId, advert.address(), advert.rkey(), region.sge(0, bytes)), () -> {
            reading = false;
            fill(region, bytes);
            adverts.remove();
            if (bytes < advert.length()) {
                adverts.addFirst(advert.after(bytes));
            }
            // With nothing left to cancel, the source may already have moved on.
            sourceCancels &= !adverts.isEmpty();
            channel.queue(Kind.RDMA_RD_COMPL, SdpMessage.word(bytes));
            socket.count(Counter.SDP_READ_BYTES, bytes);
        });
    }

    private void fill(Mr from, int bytes) {
        Receive first = receives.element();
        first.buffer.put(from.read(0, bytes));
        first.filled += bytes;
        socket.deregister(from);
    }

    private void complete(int result) {
        Receive done = receives.remove();
        socket.inProcess(() -> done.done.accept(result));
        if (receives.isEmpty() && hasUndelivered()) {
            socket.tellReadable();
        }
    }

    private void keep(Payload bytes) {
        if (bytes.length() > 0) {
            unread.add(bytes);
            unreadBytes += bytes.length();
            socket.debug(() -> "RECV BUFF, bytes <" + bytes.length() + ">");
        }
        socket.tellReadable();
    }

    private int takeUnread(ByteBuffer into) {
        int taken = 0;
        while (into.hasRemaining() && !unread.isEmpty()) {
            Payload oldest = unread.remove();
            int bytes = Math.min(oldest.length(), into.remaining());
            into.put(oldest.slice(0, bytes).toArray());
            if (bytes < oldest.length()) {
                unread.addFirst(oldest.slice(bytes, oldest.length() - bytes));
            }
            taken += bytes;
        }
        unreadBytes -= taken;
        return taken;
    }

    private void refuseAdverts() {
        adverts.forEach(unused -> channel.queue(Kind.SEND_SM, Payload.EMPTY));
        adverts.clear();
    }

    private void invalidateOffer() {
        invalidations++;
        withdrawOffer();
    }

    private void withdrawOffer() {
        if (offered != null) {
            socket.deregister(offered);
            offered = null;
        }
    }
}
