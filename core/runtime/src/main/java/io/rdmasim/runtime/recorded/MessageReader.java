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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the messages of one partition, reassembled and without duplicates. */
public final class MessageReader implements AutoCloseable {
    /** A message, still encoded, and the key of its last record. */
    public record Envelope(RecordKey key, ByteString body) {}

    private interface Decoding<T> {
        T get() throws InvalidProtocolBufferException;
    }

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
        return decoded(() -> parser.parseFrom(envelope.body));
    }

    List<Frame> decode(LinkTraffic traffic) {
        return decoded(() -> {
            List<Frame> frames = new ArrayList<>();
            PacketCodec.decode(traffic, frames::add);
            return frames;
        });
    }

    List<Observation> decode(ObservationBatch batch, int nodes) {
        return decoded(() -> ObservationCodec.decode(batch, nodes));
    }

    Samples decode(SampleBatch batch, int nodes) {
        return decoded(() -> SampleCodec.decode(batch, nodes));
    }

    /** Decodes a shard's result. {@code nodes} is the number of nodes in the fabric. */
    Tally tally(Envelope envelope, int nodes) {
        return decoded(() -> TallyCodec.decode(parse(envelope, TallyRecord.parser()), nodes));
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

    private <T> T decoded(Decoding<T> decoding) {
        try {
            return decoding.get();
        } catch (InvalidProtocolBufferException e) {
            throw records.damaged(e);
        }
    }
}
