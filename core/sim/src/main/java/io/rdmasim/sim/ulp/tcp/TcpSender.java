package io.rdmasim.sim.ulp.tcp;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.TcpSegment;
import io.rdmasim.sim.wire.TcpSegment.Flow;
import org.jspecify.annotations.Nullable;

/**
 * The active, sending end of a connection, with NewReno congestion control. Positions are sequence numbers relative to
 * the SYN. The SYN and the FIN each take one.
 */
final class TcpSender {
    private static final int SYN_RETRIES = 6;
    private static final int RETRIES = 15;
    private static final int FIRST_WINDOW_SEGMENTS = 10;
    private static final int DUPLICATES_FOR_LOSS = 3;

    /** The application that writes to the connection. */
    interface Owner {
        /** The connection is open, or has more room. */
        void writable();

        /** Reports the end of the connection. {@code error} is null if all data and the FIN were acknowledged. */
        void ended(@Nullable Errno error);
    }

    private final Tcp tcp;
    private final Owner owner;
    private final int bufferBytes;
    private final Flow flow;
    private final int ownStart;
    private final Timer timer;
    private final RetransmitTimeout timeout = new RetransmitTimeout();
    private int peerNext;
    private int mss;
    private long peerWindow;
    private long congestionWindow;
    private long threshold = Long.MAX_VALUE;
    private long acknowledged;
    private long next = 1;
    private long highest = 1;
    private long written = 1;
    /** The position whose acknowledgement ends loss recovery: all that had been sent when the loss was detected. */
    private long recoverAt;

    private boolean recoveringFast;
    /** The end of the one segment that is being timed, or 0. */
    private long timed = 1;

    private long timedSince;
    private int duplicates;
    private int timeouts;
    private boolean finishing;

    TcpSender(Tcp tcp, Gid server, int port, int bufferBytes, Owner owner) {
        this.tcp = tcp;
        this.owner = owner;
        this.bufferBytes = bufferBytes;
        flow = tcp.open(server, port, this::received);
        ownStart = tcp.random.nextInt();
        timer = tcp.driver.clock().timer(this::timedOut);
        timedSince = tcp.driver.clock().now();
        transmit(0);
    }

    /** Returns how many of the bytes the socket's buffer took. */
    int write(int bytes) {
        int taken = (int) Math.min(bytes, bufferBytes - (written - acknowledged));
        written += taken;
        sendWhatFits();
        return taken;
    }

    /** How many of the bytes that were written the peer has acknowledged. */
    long delivered() {
        return Math.max(0, Math.min(acknowledged, written) - 1);
    }

    void finish() {
        finishing = true;
        sendWhatFits();
    }

    void abort() {
        send(next, TcpSegment.RST, 0);
        release();
    }

    private void received(TcpSegment segment) {
        long upTo = acknowledged + (segment.ack() - ownStart - (int) acknowledged);
        if (segment.has(TcpSegment.RST)) {
            end(acknowledged == 0 ? Errno.ECONNREFUSED : Errno.ECONNRESET);
        } else if (segment.has(TcpSegment.FIN)) {
            peerNext++;
            send(upTo, TcpSegment.ACK, 0);
            end(null);
        } else if (upTo > acknowledged) {
            if (segment.has(TcpSegment.SYN)) {
                opened(segment);
            }
            peerWindow = segment.window();
            advance(upTo);
        } else if (upTo == acknowledged && highest > upTo && ++duplicates == DUPLICATES_FOR_LOSS && upTo >= recoverAt) {
            noteLoss();
            congestionWindow = threshold;
            recoveringFast = true;
            transmit(acknowledged);
        }
    }

    private void opened(TcpSegment reply) {
        peerNext = reply.seq() + 1;
        mss = Math.min(reply.mss(), tcp.mss());
        congestionWindow = (long) FIRST_WINDOW_SEGMENTS * mss;
        threshold = Long.MAX_VALUE;
        send(1, TcpSegment.ACK, 0);
    }

    private void advance(long upTo) {
        if (timed > 0 && upTo >= timed) {
            timeout.sample(tcp.driver.clock().now() - timedSince);
            timed = 0;
        }
        long gain =
                congestionWindow < threshold ? Math.min(upTo - acknowledged, mss) : (long) mss * mss / congestionWindow;
        congestionWindow = Math.min(congestionWindow + gain, Math.max(bufferBytes, mss));
        acknowledged = upTo;
        next = Math.max(next, upTo);
        duplicates = 0;
        timeouts = 0;
        timer.arm(highest > upTo ? timeout.after(0) : Time.NEVER);
        recoveringFast &= upTo < recoverAt;
        if (recoveringFast) {
            transmit(upTo);
        }
        sendWhatFits();
        owner.writable();
    }

    /**
     * Sends what the windows allow. A short segment or the FIN waits until all before it is acknowledged, as in Nagle's
     * algorithm.
     */
    private void sendWhatFits() {
        while (next < written + (finishing ? 1 : 0)
                && (next == acknowledged
                        || (written - next >= mss
                                && next + mss - acknowledged <= Math.min(congestionWindow, peerWindow)))) {
            next = transmit(next);
        }
    }

    /** Sends the segment that begins here, and returns its end. */
    private long transmit(long start) {
        // The interface's MTU may have shrunk since the handshake.
        int most = Math.min(mss, tcp.mss());
        int length = start == 0 ? 0 : (int) Math.min(Math.min(most, peerWindow), written - start);
        long end = start + Math.max(1, length);
        if (start < highest && (start > 0 || timeouts > 0)) {
            tcp.driver.recorder().count(Counter.TCP_RETRANSMITS);
        } else if (timed == 0) {
            timed = end;
            timedSince = tcp.driver.clock().now();
        }
        highest = Math.max(highest, end);
        if (!timer.isArmed()) {
            timer.arm(timeout.after(timeouts));
        }
        send(start, start == 0 ? TcpSegment.SYN : TcpSegment.ACK | (length == 0 ? TcpSegment.FIN : 0), length);
        return end;
    }

    private void timedOut() {
        if (timeouts++ == (acknowledged == 0 ? SYN_RETRIES : RETRIES)) {
            end(Errno.ETIMEDOUT);
            return;
        }
        noteLoss();
        congestionWindow = mss;
        recoveringFast = false;
        next = transmit(acknowledged);
    }

    /**
     * Lowers the slow-start threshold after a loss. It also cancels the round-trip sample, because the ACK of a
     * retransmitted segment is ambiguous.
     */
    private void noteLoss() {
        threshold = Math.max((next - acknowledged) / 2, 2L * mss);
        recoverAt = highest;
        timed = 0;
    }

    private void send(long position, int flags, int length) {
        tcp.send(new TcpSegment(flow, ownStart + (int) position, peerNext, flags, bufferBytes, tcp.mss(), length));
    }

    private void end(@Nullable Errno error) {
        release();
        owner.ended(error);
    }

    private void release() {
        timer.cancel();
        tcp.close(flow);
    }
}
