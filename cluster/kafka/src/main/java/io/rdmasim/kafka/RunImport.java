package io.rdmasim.kafka;

import com.google.protobuf.ByteString;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import org.apache.kafka.common.TopicPartition;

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
        try (Publisher publisher = new Publisher(bus, Parties.RUNNER, () -> {})) {
            for (Partition partition : Partition.all(run.map().count())) {
                TopicPartition to = target.onKafka(partition);
                run.forEachRecord(partition, record -> {
                    ByteString key = record.key();
                    publisher.send(
                            to,
                            key == null ? null : key.toByteArray(),
                            record.value().toByteArray());
                });
                publisher.flush();
            }
        } catch (RuntimeException e) {
            target.delete(bus);
            throw e;
        }
    }
}
