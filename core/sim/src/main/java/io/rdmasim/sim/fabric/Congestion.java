package io.rdmasim.sim.fabric;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.observe.Recorder;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Records how flow control holds up one port, and whose packets queue at it. From these events of all ports, an
 * explanation follows back pressure to where it began.
 */
public final class Congestion {

    /** A port that is blocked for this long at a stretch is not just sharing a link. */
    static final long LONG_BLOCK = Time.MILLISECOND;

    /** A period of congestion ends with this much quiet. */
    private static final long QUIET = 10 * Time.MILLISECOND;

    /** A shorter period cannot make a transfer slow, and is not recorded. */
    private static final long SHORTEST_PERIOD = 500 * Time.MICROSECOND;

    /** A queue is long from this many bytes on. */
    static final long LONG_QUEUE = 8192;

    private final Port port;
    private final Node node;
    private final Supplier<IntStream> waitingFrom;

    /** By input port, the packets that have joined a long queue in this period. */
    private long[] queued = {};

    private long blockedSince = Time.NEVER;
    private long blocked;
    private long since;
    private long until = -QUIET;

    /** {@code waitingFrom} gives the input port of each packet that waits for the port. */
    public Congestion(Port port, Supplier<IntStream> waitingFrom) {
        this.port = port;
        node = port.node();
        this.waitingFrom = waitingFrom;
    }

    /** Notes that a packet from a port joins a queue that holds {@code ahead} bytes. */
    public void queued(int fromPort, long ahead) {
        if (ahead >= LONG_QUEUE) {
            extendPeriod();
            if (queued.length <= fromPort) {
                queued = Arrays.copyOf(queued, fromPort + 1);
            }
            queued[fromPort]++;
        }
    }

    /** Notes that the port may not send, if that is new. */
    public void block() {
        if (blockedSince == Time.NEVER) {
            extendPeriod();
            blockedSince = until;
        }
    }

    boolean isBlocked() {
        return blockedSince != Time.NEVER;
    }

    /** Notes that the port may send again. Call it before a packet leaves the queue. */
    public void unblock() {
        unblock(LONG_BLOCK);
    }

    /** Ends a block, and records it if it has lasted for {@code least}. */
    public void unblock(long least) {
        if (blockedSince != Time.NEVER) {
            Recorder recorder = node.recorder();
            long began = blockedSince;
            blockedSince = Time.NEVER;
            until = recorder.now();
            blocked += until - began;
            if (until - began >= least) {
                waitingFrom
                        .get()
                        .distinct()
                        .sorted()
                        .forEach(from -> recorder.emit(new FlowEvent.Blocked(
                                recorder.now(), recorder.node(), port.number(), from, port.isEthernet(), began)));
            }
        }
    }

    public void runEnds() {
        unblock();
        endPeriod();
    }

    private void extendPeriod() {
        long now = node.now();
        if (now - until >= QUIET && blockedSince == Time.NEVER) {
            endPeriod();
            since = now;
        }
        until = now;
    }

    private void endPeriod() {
        if (until - since >= SHORTEST_PERIOD) {
            int[] inputs = IntStream.range(0, queued.length)
                    .filter(from -> queued[from] > 0)
                    .toArray();
            IntStream.of(inputs).forEach(from -> record(from, queued[from]));
            if (inputs.length == 0 && blocked > 0) {
                record(0, 0);
            }
        }
        Arrays.fill(queued, 0);
        blocked = 0;
        since = until;
    }

    private void record(int fromPort, long packets) {
        Recorder recorder = node.recorder();
        recorder.emit(new FlowEvent.Congested(
                recorder.now(),
                recorder.node(),
                port.number(),
                fromPort,
                packets,
                port.isEthernet(),
                blocked,
                since,
                until));
    }
}
