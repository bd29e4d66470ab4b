package io.rdmasim.sim.host.inet;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Errno;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.ManagementSegment.Flow;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a TCP connection. Nothing is lost on the way, so bytes leave as soon as they are written, and wait at the
 * receiver. A writer may be ahead of the reader by its own send buffer plus the reader's receive buffer.
 */
public final class TcpConnection {
    /** Linux's TCP_TIMEWAIT_LEN, which is also how long a closed socket waits for its peer's FIN. */
    private static final long TIME_WAIT = 60 * SECOND;
    /** What a connection may send when the machine has its fill on the way, as the least of tcp_wmem. */
    private static final int LEAST_ROOM = 4096;

    /** The stages of a connection. It is {@code CLOSED} once it has failed, or both ends have finished sending. */
    public enum State {
        CONNECTING,
        ESTABLISHED,
        CLOSED
    }

    private final TcpStack stack;
    private final Flow flow;
    private final PortTable.Binding binding;
    private final TcpOptions options;
    private final ByteQueue unread;
    private final TcpTimeouts timeouts;
    private final UrgentData urgent = new UrgentData();
    private Runnable watcher = () -> {};
    private State state = State.CONNECTING;
    private @Nullable Errno error;
    private long sent;
    private long acknowledged;
    private long peerWindowEnd;
    private long received;
    private long advertisedWindowEnd;
    private boolean finSent;
    private boolean finReceived;
    /** Whether this end sent its FIN first, and so holds its port through TIME_WAIT. */
    private boolean closedFirst;
    /** Whether the socket has been closed, so that nobody can read any more. */
    private boolean orphan;

    TcpConnection(TcpStack stack, Flow flow, PortTable.Binding binding, TcpOptions options) {
        this.stack = stack;
        this.flow = flow;
        this.binding = binding;
        this.options = options;
        unread = new ByteQueue(stack.memory());
        timeouts = new TcpTimeouts(stack.clock(), options, this::send, this::fail);
    }

    /** Sets who is told whenever the connection may have become readable, writable or closed. */
    public void watch(Runnable onChange) {
        watcher = onChange;
    }

    public TransportAddress local() {
        return flow.from();
    }

    public TransportAddress remote() {
        return flow.to();
    }

    public State state() {
        return state;
    }

    public TcpOptions options() {
        return options;
    }

    /** Must be called after a change to the options for keep-alive. */
    public void optionsChanged() {
        if (state == State.ESTABLISHED && acknowledged == sent) {
            timeouts.idle();
        }
    }

    public boolean hasError() {
        return error != null;
    }

    /** Returns why the connection failed, or null. Like SO_ERROR, it tells only once. */
    public @Nullable Errno takeError() {
        Errno taken = error;
        error = null;
        return taken;
    }

    /** The bytes that have arrived and have not been consumed. They stay readable after a reset. */
    public int available() {
        return unread.size();
    }

    public byte[] peek(int limit) {
        return unread.peek(urgent.limit(consumed(), limit));
    }

    public UrgentData urgent() {
        return urgent;
    }

    public boolean isAtUrgentMark() {
        return urgent.isAt(consumed());
    }

    public void consume(int count) {
        unread.skip(count);
        urgent.readUpTo(consumed());
        if (state == State.ESTABLISHED
                && !finReceived
                && windowEnd() - advertisedWindowEnd >= options.receiveBuffer / 2) {
            send(ManagementSegment.Type.ACK);
        }
    }

    /** Tells whether the peer has ended its stream in good order. */
    public boolean peerFinished() {
        return finReceived;
    }

    public boolean canSend() {
        return state == State.ESTABLISHED && !finSent;
    }

    /** How many bytes {@link #write} takes at present. */
    public int room() {
        return Math.min(windowRoom(), Math.max(stack.flightRoom(), acknowledged == sent ? LEAST_ROOM : 0));
    }

    /** Tells whether a writer should wake, which takes a third of its buffer (sk_stream_min_wspace). */
    public boolean isWritable() {
        return windowRoom() >= options.sendBuffer / 3 && room() > 0;
    }

    /** How many bytes would still be in a real socket's send buffer. */
    public int unsent() {
        return state == State.CLOSED ? 0 : (int) (sent - Math.min(acknowledged, peerWindowEnd));
    }

    /** Sends the bytes, for which there must be {@link #room}, and takes the array over. The last one may be urgent. */
    public void write(byte[] bytes, boolean endsUrgent) {
        Objects.checkFromIndexSize(0, bytes.length, room());
        int ordinary = bytes.length - (endsUrgent ? 1 : 0);
        if (acknowledged == sent && ordinary > 0) {
            timeouts.awaitAcknowledgement();
        }
        sent += ordinary;
        stack.chargeFlight(flow, ordinary);
        Payload all = Payload.wrap(bytes);
        for (int from = 0; from < ordinary; from += ManagementSegment.MAX_PAYLOAD) {
            send(
                    ManagementSegment.Type.DATA,
                    all.slice(from, Math.min(ManagementSegment.MAX_PAYLOAD, ordinary - from)));
        }
        if (endsUrgent) {
            send(ManagementSegment.Type.URGENT, all.slice(ordinary, 1));
        }
    }

    /** Ends this side's stream. */
    public void shutdownOutput() {
        if (canSend()) {
            finSent = true;
            closedFirst = !finReceived;
            send(ManagementSegment.Type.FIN);
            closeIfBothFinished();
        }
    }

    /** Gives the connection up, as closing its socket does. If bytes are unread, the peer is reset (tcp_close). */
    public void close() {
        if (state == State.CONNECTING || unread.size() > 0) {
            abort();
            return;
        }
        orphan = true;
        watcher = () -> {};
        urgent.watch(watcher);
        shutdownOutput();
        if (state != State.CLOSED) {
            stack.clock().after(TIME_WAIT, () -> end(0));
        }
    }

    /** Gives the connection up, and resets the peer. */
    public void abort() {
        if (state == State.ESTABLISHED) {
            send(ManagementSegment.Type.RESET);
        }
        unread.clear();
        end(0);
    }

    Flow flow() {
        return flow;
    }

    /** {@code reachable} is false if no machine has the peer's address. */
    void dial(boolean reachable) {
        timeouts.connect(reachable);
    }

    /** The handshake's third segment tells nothing here, so the passive end is established by the SYN. */
    void answer(ManagementSegment syn) {
        establish(syn);
        send(ManagementSegment.Type.SYN_ACK);
    }

    void receive(ManagementSegment segment) {
        switch (segment.type) {
            case SYN -> {
                // A socket that dials its own address hears its own SYN.
                if (state == State.CONNECTING) {
                    fail(Errno.ECONNREFUSED);
                }
            }
            case SYN_ACK -> establish(segment);
            case DATA -> {
                heard(segment);
                take(segment.payload);
            }
            case URGENT -> urgent.arrived(segment.payload.toArray()[0], received);
            case ACK -> heard(segment);
            case PROBE -> send(ManagementSegment.Type.ACK);
            case FIN -> {
                heard(segment);
                finReceived = true;
                closeIfBothFinished();
            }
            // The errors are those of tcp_reset.
            case RESET ->
                fail(state == State.CONNECTING ? Errno.ECONNREFUSED : finReceived ? Errno.EPIPE : Errno.ECONNRESET);
        }
        watcher.run();
    }

    private void establish(ManagementSegment segment) {
        state = State.ESTABLISHED;
        heard(segment);
    }

    private void heard(ManagementSegment segment) {
        boolean progress = segment.acknowledged > acknowledged;
        acknowledged = segment.acknowledged;
        peerWindowEnd = Math.max(peerWindowEnd, segment.windowEnd);
        if (acknowledged == sent) {
            timeouts.idle();
        } else if (progress) {
            timeouts.awaitAcknowledgement();
        }
    }

    /** Nothing is sent twice, so bytes for which the machine has no memory cost the connection. */
    private void take(Payload data) {
        if (orphan || !unread.offer(data.toArray())) {
            send(ManagementSegment.Type.RESET);
            fail(Errno.ECONNRESET);
        } else {
            received += data.length();
            send(ManagementSegment.Type.ACK);
        }
    }

    private void closeIfBothFinished() {
        if (finSent && finReceived) {
            end(closedFirst ? TIME_WAIT : 0);
        }
    }

    private void fail(Errno why) {
        error = why;
        end(0);
        watcher.run();
    }

    private void end(long holdPortFor) {
        if (state == State.CLOSED) {
            return;
        }
        state = State.CLOSED;
        timeouts.cancel();
        stack.remove(this);
        if (holdPortFor == 0) {
            binding.release();
        } else {
            stack.clock().after(holdPortFor, binding::release);
        }
    }

    private int windowRoom() {
        return canSend() ? (int) Math.max(0, peerWindowEnd + options.sendBuffer - sent) : 0;
    }

    private long consumed() {
        return received - unread.size();
    }

    private long windowEnd() {
        return consumed() + options.receiveBuffer;
    }

    private void send(ManagementSegment.Type type) {
        send(type, Payload.EMPTY);
    }

    private void send(ManagementSegment.Type type, Payload payload) {
        advertisedWindowEnd = windowEnd();
        stack.send(new ManagementSegment(type, flow, received, advertisedWindowEnd, payload));
    }
}
