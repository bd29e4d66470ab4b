package io.rdmasim.formats.run;

import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.wire.Frame;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The packets that crossed between a run's shards. */
public interface RecordedTraffic {
    /** What was sent to one shard. Each link's packets come in the order of their sending. */
    interface Inbox extends AutoCloseable {
        /** Null after the last. */
        @Nullable
        LinkTraffic next();

        /** Of the traffic that {@link #next} gave. */
        List<Frame> decode(LinkTraffic traffic);

        @Override
        void close();
    }

    ShardMap map();

    /** Only from the shards that {@code sources} accepts. */
    Inbox inbox(int shard, IntPredicate sources);

    /** The time up to which a shard's input and output are on record. */
    long extent(int shard);

    /** By node; only of the shards that have finished. */
    Map<Integer, Long> digests();
}
