package io.rdmasim.runtime.rounds;

import com.google.protobuf.ByteString;
import io.rdmasim.proto.RecordKey;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Turns a partition's records back into messages. It drops what a shard's earlier holder already wrote, and refuses a gap or a second version. */
public final class Reassembler {
    private static final class Channel {
        /** Of each record so far. */
        final IntArrayList checksums = new IntArrayList();

        ByteString parts = ByteString.EMPTY;
    }

    private final String place;
    private final Map<Integer, Channel> channels = new HashMap<>();

    public Reassembler(String place) {
        this.place = place;
    }

    /** The message that this record completes, if any. */
    public @Nullable ByteString add(RecordKey key, ByteString value) {
        if (key.getSource() == Parties.REMOTE) {
            return value;
        }
        Channel channel = channels.computeIfAbsent(key.getSource(), unused -> new Channel());
        int next = channel.checksums.size();
        CRC32C checksum = new CRC32C();
        checksum.update(value.asReadOnlyByteBuffer());
        if (key.getSequence() >= 0 && key.getSequence() < next) {
            if (channel.checksums.getInt((int) key.getSequence()) != (int) checksum.getValue()) {
                throw DamagedLogException.twoVersions(place, key);
            }
            return null;
        }
        if (key.getSequence() != next) {
            throw DamagedLogException.gap(place, next, key);
        }
        channel.checksums.addInt((int) checksum.getValue());
        ByteString message = channel.parts.concat(value);
        channel.parts = key.getMoreParts() ? message : ByteString.EMPTY;
        return key.getMoreParts() ? null : message;
    }
}
