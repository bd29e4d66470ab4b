package io.rdmasim.formats.run;

import java.util.List;

/**
 * How a run was executed. None of it bears on the result.
 *
 * @param mode {@code threads} or {@code kafka}
 * @param shards over Kafka, who ran each
 */
public record Execution(String mode, long rounds, List<ShardRun> shards) {
    /** A shard, the service that ran it, and how many records that produced. */
    public record ShardRun(int shard, String role, String service, long records) {}
}
