package io.rdmasim.runtime.rounds;

import com.google.protobuf.ByteString;
import io.rdmasim.proto.RecordKey;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Reassembles a partition's records into messages. It drops the duplicates that a takeover can cause, and throws if a
 * record is missing or differs from its earlier copy.
 */
public final class Reassembler {
    private static final class Channel {
        /** The checksum of each record so far, by sequence number. */
        final IntArrayList checksums = new IntArrayList();

        ByteString parts = ByteString.EMPTY;
    }

    private final String place;
    private final Map<Integer, Channel> channels = new HashMap<>();

    public Reassembler(String place) {
        this.place = place;
    }

    /** Adds a record. Returns the message that it completes, or null. */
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
