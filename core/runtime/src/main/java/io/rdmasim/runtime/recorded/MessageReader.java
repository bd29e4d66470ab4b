package io.rdmasim.runtime.recorded;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.codec.SampleCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.SampleBatch;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.rounds.DamagedLogException;
import io.rdmasim.runtime.rounds.Reassembler;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.wire.Frame;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the messages of one partition, reassembled and without duplicates. */
public final class MessageReader implements AutoCloseable {
    /** A message, still encoded, and the key of its last record. */
    public record Envelope(RecordKey key, ByteString body) {}

    private final RecordSource records;
    private final Reassembler reassembler;

    public MessageReader(RunLog log, Partition partition) {
        records = log.read(partition);
        reassembler = new Reassembler(log.nameOf(partition));
    }

    /** Returns the next message, or null if no record arrives within {@code wait}. */
    public @Nullable Envelope poll(Duration wait) {
        return assemble(() -> records.poll(wait));
    }

    /** The next message of those that are already stored, or null. */
    @Nullable
    Envelope nextStored() {
        return assemble(records::nextStored);
    }

    public <T> T parse(Envelope envelope, Parser<T> parser) {
        try {
            return parser.parseFrom(envelope.body);
        } catch (InvalidProtocolBufferException e) {
            throw records.damaged(e);
        }
    }

    void decode(LinkTraffic traffic, Consumer<Frame> taker) {
        try {
            PacketCodec.decode(traffic, taker);
        } catch (InvalidProtocolBufferException e) {
            throw records.damaged(e);
        }
    }

    List<Observation> decode(ObservationBatch batch, int nodes) {
        try {
            return ObservationCodec.decode(batch, nodes);
        } catch (InvalidProtocolBufferException e) {
            throw records.damaged(e);
        }
    }

    Samples decode(SampleBatch batch, int nodes) {
        try {
            return SampleCodec.decode(batch, nodes);
        } catch (InvalidProtocolBufferException e) {
            throw records.damaged(e);
        }
    }

    /** Decodes a shard's result. {@code nodes} is the number of nodes in the fabric. */
    Tally tally(Envelope envelope, int nodes) {
        try {
            return TallyCodec.decode(parse(envelope, TallyRecord.parser()), nodes);
        } catch (InvalidProtocolBufferException e) {
            throw records.damaged(e);
        }
    }

    @Override
    public void close() {
        records.close();
    }

    private @Nullable Envelope assemble(Supplier<@Nullable LogRecord> source) {
        for (LogRecord record = source.get(); record != null; record = source.get()) {
            RecordKey key = records.keyOf(record);
            ByteString body = reassemble(key, record.value());
            if (body != null) {
                return new Envelope(key, body);
            }
        }
        return null;
    }

    private @Nullable ByteString reassemble(RecordKey key, ByteString value) {
        try {
            return reassembler.add(key, value);
        } catch (DamagedLogException e) {
            throw new InfrastructureException(String.valueOf(e.getMessage()));
        }
    }
}
