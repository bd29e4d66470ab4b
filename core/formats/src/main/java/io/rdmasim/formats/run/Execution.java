package io.rdmasim.formats.run;

import java.util.List;

/**
 * How a run was executed, which has no effect on its result.
 *
 * @param mode {@code threads} or {@code kafka}
 * @param shards for a run over Kafka, the service that ran each shard
 */
public record Execution(String mode, long rounds, List<ShardRun> shards) {
    /** A shard, the service that ran it, and how many records the shard produced. */
    public record ShardRun(int shard, String role, String service, long records) {}
}
