package io.rdmasim.runtime.rounds;

import com.google.protobuf.MessageLite;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** Numbers one source's records in each partition, and cuts long messages into parts. {@link Reassembler} undoes it. */
public final class Splitter {
    static final int PART_BYTES = 512 << 10;

    private final int source;
    private final Map<Partition, Long> sequences = new HashMap<>();

    public Splitter(int source) {
        this.source = source;
    }

    /** Splits a message, and passes the key and value of each record to {@code records}. */
    public void split(
            Partition partition,
            int destination,
            long round,
            MessageLite message,
            BiConsumer<RecordKey, byte[]> records) {
        byte[] bytes = message.toByteArray();
        int parts = Math.max(1, (bytes.length + PART_BYTES - 1) / PART_BYTES);
        for (int part = 0; part < parts; part++) {
            RecordKey key = RecordKey.newBuilder()
                    .setRound(round)
                    .setSource(source)
                    .setDestination(destination)
                    .setSequence(sequences.merge(partition, 1L, Long::sum) - 1)
                    .setPart(part)
                    .setMoreParts(part < parts - 1)
                    .build();
            records.accept(
                    key,
                    parts == 1
                            ? bytes
                            : Arrays.copyOfRange(
                                    bytes, part * PART_BYTES, Math.min(bytes.length, (part + 1) * PART_BYTES)));
        }
    }
}
