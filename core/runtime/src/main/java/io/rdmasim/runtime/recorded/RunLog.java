package io.rdmasim.runtime.recorded;

import io.rdmasim.runtime.rounds.ShardLog.Partition;

/** The stored records of one run, on a broker or in an export file. */
public interface RunLog extends AutoCloseable {
    String runId();

    /** Opens a partition at its first record. The caller closes it. */
    RecordSource read(Partition partition);

    /** Returns the partition's name for use in error messages. */
    String nameOf(Partition partition);

    @Override
    void close();
}
