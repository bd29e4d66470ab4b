package io.rdmasim.kafka;

import io.rdmasim.runtime.recorded.RecordSource;
import io.rdmasim.runtime.recorded.RunLog;
import io.rdmasim.runtime.rounds.ShardLog.Partition;

/** The {@link RunLog} of a run on the broker. Closing it leaves the bus open. */
record KafkaRunLog(Bus bus, RunTopics topics) implements RunLog {
    @Override
    public String runId() {
        return topics.runId();
    }

    @Override
    public RecordSource read(Partition partition) {
        return new PartitionReader(bus, topics, topics.onKafka(partition));
    }

    @Override
    public String nameOf(Partition partition) {
        return topics.onKafka(partition).toString();
    }

    @Override
    public void close() {}
}
