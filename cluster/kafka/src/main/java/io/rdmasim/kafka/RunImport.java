package io.rdmasim.kafka;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Copies a recorded run to a broker. */
public final class RunImport {
    private RunImport() {}

    /** Stores the run under this id. A failure leaves nothing behind. */
    public static void load(RecordedRun run, Bus bus, String runId) {
        if (!runId.matches("[A-Za-z0-9._-]{1,200}")) {
            throw new BadInputException(runId, "a run's id holds only letters, digits, dots, - and _");
        }
        if (RunTopics.runIds(bus).contains(runId)) {
            throw new BadInputException(
                    bus.address(), "the broker already holds a run '" + runId + "'; give another with --id");
        }
        RunTopics target = bus.topicsOf(runId);
        target.create(bus, run.map().count());
        try (Publisher publisher = new Publisher(bus)) {
            writeLog(run, bus, target);
            for (Partition partition : Partition.all(run.map().count())) {
                TopicPartition to = target.onKafka(partition);
                run.forEachRecord(partition, record -> {
                    byte[] key = Optional.ofNullable(record.key())
                            .map(ByteString::toByteArray)
                            .orElse(null);
                    publisher.send(
                            to,
                            RecordType.of(partition, parseKey(key)),
                            key,
                            record.value().toByteArray());
                });
                publisher.flush();
            }
        } catch (RuntimeException e) {
            target.delete(bus);
            throw e;
        }
    }

    /** An export does not hold the log, because that follows from the events. */
    private static void writeLog(RecordedRun run, Bus bus, RunTopics target) {
        try (JsonLog log = new JsonLog(bus, target, run.file().scenario().topology());
                Timeline events = run.events()) {
            events.forEach(log);
            log.flush();
        }
    }

    /** A damaged key counts as an empty one, so that a run that failed because of it can still be imported. */
    private static RecordKey parseKey(byte @Nullable [] key) {
        try {
            return key == null ? RecordKey.getDefaultInstance() : RecordKey.parseFrom(key);
        } catch (InvalidProtocolBufferException e) {
            return RecordKey.getDefaultInstance();
        }
    }
}
