package io.rdmasim.bus;

import com.google.protobuf.ByteString;
import io.rdmasim.proto.RecordKey;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a partition's records back into messages. It drops what a shard's earlier holder already wrote, and refuses a gap. */
final class Reassembler {
    private static final class Channel {
        long next;
        ByteString parts = ByteString.EMPTY;
    }

    private final String place;
    private final Map<Integer, Channel> channels = new HashMap<>();

    Reassembler(String place) {
        this.place = place;
    }

    /** The message that this record completes, if any. */
    @Nullable
    ByteString add(RecordKey key, ByteString value) {
        Channel channel = channels.computeIfAbsent(key.getSource(), unused -> new Channel());
        if (key.getSequence() < channel.next) {
            return null;
        }
        if (key.getSequence() > channel.next) {
            throw new InfrastructureException("%s lacks record %s from shard %s, before round %s"
                    .formatted(place, channel.next, key.getSource(), key.getRound()));
        }
        channel.next++;
        ByteString message = channel.parts.concat(value);
        channel.parts = key.getMoreParts() ? message : ByteString.EMPTY;
        return key.getMoreParts() ? null : message;
    }
}
