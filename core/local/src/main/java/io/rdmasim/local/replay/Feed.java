package io.rdmasim.local.replay;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.wire.Frame;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Feeds the replayed nodes the packets that one inbox recorded for them, no sooner than they are needed. The record is
 * not in the order of arrival, so a first pass finds, for each position, the earliest arrival from there on.
 */
final class Feed implements AutoCloseable {
    /** If the inbox has at most this many packets, the first pass keeps them and no second pass is needed. */
    private static final int KEPT = 1 << 20;

    private final BitSet nodes;
    private final LongArrayList earliest = new LongArrayList();
    private final ArrayDeque<List<Frame>> kept = new ArrayDeque<>();
    private final RecordedTraffic.@Nullable Inbox again;
    private int position;
    private long fed;

    Feed(RecordedTraffic traffic, int shard, BitSet nodes) {
        this.nodes = nodes;
        long packets = 0;
        try (RecordedTraffic.Inbox inbox = traffic.inbox(shard, source -> true)) {
            for (List<Frame> frames = read(inbox); frames != null; frames = read(inbox)) {
                earliest.addLong(frames.stream().mapToLong(Frame::arrival).min().orElse(Time.NEVER));
                packets += frames.size();
                if (packets <= KEPT) {
                    kept.add(frames);
                } else {
                    kept.clear();
                }
            }
        }
        earliest.addLong(Time.NEVER);
        for (int index = earliest.size() - 2; index >= 0; index--) {
            earliest.setLong(index, Math.min(earliest.getLong(index), earliest.getLong(index + 1)));
        }
        again = packets <= KEPT ? null : traffic.inbox(shard, source -> true);
    }

    /** Returns the earliest arrival among the packets that have not been fed yet. */
    long nextTime() {
        return earliest.getLong(position);
    }

    void give(Shard shard, long horizon) {
        for (; nextTime() < horizon; position++) {
            List<Frame> frames = again == null ? kept.remove() : requireNonNull(read(again));
            frames.forEach(shard::accept);
            fed += frames.size();
        }
    }

    long fed() {
        return fed;
    }

    @Override
    public void close() {
        if (again != null) {
            again.close();
        }
    }

    private @Nullable List<Frame> read(RecordedTraffic.Inbox inbox) {
        for (LinkTraffic link = inbox.next(); link != null; link = inbox.next()) {
            if (nodes.get(link.getDestinationNode()) && !nodes.get(link.getSourceNode())) {
                return inbox.decode(link);
            }
        }
        return null;
    }
}
