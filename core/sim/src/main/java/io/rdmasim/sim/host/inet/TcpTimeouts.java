package io.rdmasim.sim.host.inet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Errno;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.wire.ManagementSegment;
import java.util.function.Consumer;

/** Gives a connection up when its peer stays silent, which it does while its machine is down. The times are Linux's. */
final class TcpTimeouts {
    private static final long FIRST_SYN_WAIT = SECOND;
    private static final long LONGEST_SYN_WAIT = 120 * SECOND;
    /** Three neighbour solicitations, a second apart. */
    private static final long NEIGHBOUR_TIMEOUT = 3 * SECOND;
    /** What the 15 retransmissions of tcp_retries2 take. */
    private static final long RETRANSMISSION_TIMEOUT = 924_600 * MILLISECOND;

    private final TcpOptions options;
    private final Consumer<ManagementSegment.Type> send;
    private final Consumer<Errno> fail;
    private final Timer timer;
    private Runnable onExpiry = () -> {};

    TcpTimeouts(Clock clock, TcpOptions options, Consumer<ManagementSegment.Type> send, Consumer<Errno> fail) {
        this.options = options;
        this.send = send;
        this.fail = fail;
        timer = clock.timer(() -> onExpiry.run());
    }

    /** Sends SYNs until another method is called. {@code reachable} is false if no machine has the address. */
    void connect(boolean reachable) {
        if (reachable) {
            sendSyn(options.synRetries, FIRST_SYN_WAIT);
        } else {
            after(NEIGHBOUR_TIMEOUT, () -> fail.accept(Errno.EHOSTUNREACH));
        }
    }

    void awaitAcknowledgement() {
        after(options.userTimeout > 0 ? options.userTimeout : RETRANSMISSION_TIMEOUT, this::timeOut);
    }

    /** The peer has just been heard, and owes no acknowledgement. */
    void idle() {
        if (options.keepAlive) {
            after(options.keepAliveIdle, () -> probe(options.keepAliveProbes));
        } else {
            cancel();
        }
    }

    void cancel() {
        timer.cancel();
    }

    private void sendSyn(int retries, long wait) {
        send.accept(ManagementSegment.Type.SYN);
        after(wait, retries == 0 ? this::timeOut : () -> sendSyn(retries - 1, Math.min(2 * wait, LONGEST_SYN_WAIT)));
    }

    private void probe(int left) {
        send.accept(ManagementSegment.Type.PROBE);
        after(options.keepAliveInterval, left == 1 ? this::timeOut : () -> probe(left - 1));
    }

    private void timeOut() {
        fail.accept(Errno.ETIMEDOUT);
    }

    private void after(long delay, Runnable action) {
        onExpiry = action;
        timer.arm(delay);
    }
}
