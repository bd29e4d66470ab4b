package io.rdmasim.sim.host.mad;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.RmppSegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The reliable multi-packet protocol (RMPP), which carries the subnet administrator's tables. It uses go-back-N, in
 * windows that the receiver grants.
 */
final class Rmpp {
    /** How long a receiver waits for the next segment before it repeats its query. */
    static final long PATIENCE = 5 * SECOND;

    private static final long ACK_TIMEOUT = 200 * MILLISECOND;
    private static final int RETRIES = 3;

    /** The window, in segments, that Linux grants with its default receive queue size. */
    private static final int WINDOW = 64;

    private record Key(int lid, long transactionId) {}

    private final Clock clock;
    private final BiConsumer<Mad, Path> wire;
    private final Map<Key, Transfer> transfers = new LinkedHashMap<>();

    Rmpp(Clock clock, BiConsumer<Mad, Path> wire) {
        this.clock = clock;
        this.wire = wire;
    }

    /** Starts to send a table. A second answer to a repeated query is dropped while the first is being sent. */
    void send(Mad table, Path to) {
        Key key = new Key(to.lid(), table.transactionId());
        if (!transfers.containsKey(key)) {
            Transfer transfer = new Transfer(key, table, to);
            transfers.put(key, transfer);
            transfer.sendFrom(1);
        }
    }

    void acknowledged(Mad mad, RmppSegment ack, Path from) {
        Transfer transfer = transfers.get(new Key(from.lid(), mad.transactionId()));
        if (transfer != null) {
            transfer.acknowledged(ack);
        }
    }

    /** Acknowledges a repeated last segment of a finished transfer, because its sender has missed the first ACK. */
    void acknowledgeAgain(Mad mad, RmppSegment segment, Path from) {
        if (segment.isLast()) {
            wire.accept(RmppSegment.acknowledge(mad, segment.number(), segment.number()), from);
        }
    }

    /** The segments of one table that have come in order. */
    final class Receipt {
        private final List<Mad> segments = new ArrayList<>();
        private int windowEnd = 1;

        /** Adds a segment and acknowledges it if due. Returns the table once it is complete, and null before. */
        @Nullable
        Mad add(Mad mad, RmppSegment segment, Path from) {
            if (segment.number() > segments.size() + 1) {
                return null;
            }
            boolean fresh = segment.number() > segments.size();
            boolean windowFull = fresh && segment.number() == windowEnd;
            if (fresh) {
                segments.add(mad);
            }
            windowEnd += windowFull ? WINDOW : 0;
            if (!fresh || windowFull || segment.isLast()) {
                wire.accept(RmppSegment.acknowledge(mad, segments.size(), windowEnd), from);
            }
            return fresh && segment.isLast() ? RmppSegment.join(segments) : null;
        }
    }

    private final class Transfer {
        private final Key key;
        private final Mad table;
        private final Path to;
        private final int count;
        private final Timer timeout = clock.timer(this::expired);
        private int acknowledged;
        private int sent;
        private int windowEnd = 1;
        private int retriesLeft = RETRIES;

        Transfer(Key key, Mad table, Path to) {
            this.key = key;
            this.table = table;
            this.to = to;
            count = RmppSegment.countFor(table);
        }

        void sendFrom(int first) {
            for (int number = first; number <= Math.min(count, windowEnd); number++) {
                wire.accept(RmppSegment.cut(table, number), to);
                sent = number;
            }
            timeout.arm(ACK_TIMEOUT);
        }

        void acknowledged(RmppSegment ack) {
            if (ack.number() >= count) {
                end();
            } else if (ack.number() > acknowledged) {
                acknowledged = ack.number();
                windowEnd = Math.max(windowEnd, ack.extent());
                retriesLeft = RETRIES;
                sendFrom(Math.max(sent, acknowledged) + 1);
            }
        }

        private void expired() {
            if (retriesLeft-- == 0) {
                end();
            } else {
                sendFrom(acknowledged + 1);
            }
        }

        private void end() {
            timeout.cancel();
            transfers.remove(key);
        }
    }
}
