package io.rdmasim.formats.run;

import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.wire.Frame;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The packets that crossed between a run's shards, and those of its hosts. */
public interface RecordedTraffic {
    /** What was sent to one shard. Each link's packets come in the order of their sending. */
    interface Inbox extends AutoCloseable {
        /** Returns the next link's packets, or null at the end. */
        @Nullable
        LinkTraffic next();

        /** Decodes the packets that {@link #next} returned. */
        List<Frame> decode(LinkTraffic traffic);

        @Override
        void close();
    }

    ShardMap map();

    /** Opens a shard's inbox, with only the packets from the shards that {@code sources} accepts. */
    Inbox inbox(int shard, IntPredicate sources);

    /** Returns the time up to which a shard's input and output are on record. */
    long extent(int shard);

    /** Returns the digests by node, for the shards that have finished. */
    Map<Integer, Long> digests();
}
