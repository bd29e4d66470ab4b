package io.rdmasim.sim.ulp.tcp;

import io.rdmasim.sim.wire.TcpSegment;
import io.rdmasim.sim.wire.TcpSegment.Flow;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The passive end. It acknowledges every segment, and its window stays open. Positions count from the peer's SYN. */
final class TcpSink {
    private final Tcp tcp;
    private final Flow flow;
    private final int window;
    private final int peerStart;
    private final int ownStart;
    /** The ranges that arrived out of order, as a map from start to end. */
    private final NavigableMap<Long, Long> early = new TreeMap<>();

    private long expected = 1;
    private boolean finished;

    TcpSink(Tcp tcp, TcpSegment syn, int window) {
        this.tcp = tcp;
        this.window = window;
        flow = syn.flow().reversed();
        peerStart = syn.seq();
        ownStart = tcp.random.nextInt();
    }

    void received(TcpSegment segment) {
        long start = expected + (segment.seq() - peerStart - (int) expected);
        if (segment.has(TcpSegment.RST) || (finished && segment.ack() == ownStart + 2)) {
            tcp.close(flow);
        } else if (segment.has(TcpSegment.SYN)) {
            answer(TcpSegment.SYN);
        } else if (segment.has(TcpSegment.FIN) && start <= expected) {
            finished = true;
            expected = start + 1;
            answer(TcpSegment.FIN);
        } else if (segment.length() > 0) {
            early.merge(start, start + segment.length(), Math::max);
            while (!early.isEmpty() && early.firstKey() <= expected) {
                expected = Math.max(expected, early.pollFirstEntry().getValue());
            }
            answer(0);
        }
    }

    private void answer(int flag) {
        tcp.send(new TcpSegment(
                flow,
                ownStart + (flag == TcpSegment.SYN ? 0 : 1),
                peerStart + (int) expected,
                flag | TcpSegment.ACK,
                window,
                tcp.mss(),
                0));
    }
}
