package io.rdmasim.formats.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a run was executed, which has no effect on its result.
 *
 * @param mode {@code threads} or {@code kafka}
 * @param shards for a run over Kafka, the service that ran each shard
 * @param cpuSeconds for a run over Kafka, the model's CPU time on all shards
 * @param criticalPathSeconds for a run over Kafka, the longest chain of that time that had to run in sequence
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Execution(
        String mode,
        long rounds,
        List<ShardRun> shards,
        @JsonProperty("cpu_s") @Nullable Double cpuSeconds,
        @JsonProperty("critical_path_s") @Nullable Double criticalPathSeconds) {
    /** A shard, the service that ran it, how many records the shard produced, and its part of the CPU time. */
    public record ShardRun(
            int shard,
            String role,
            String service,
            long records,
            @JsonProperty("cpu_s") double cpuSeconds) {}

    /** Describes a run in one process. */
    public Execution(String mode, long rounds) {
        this(mode, rounds, List.of(), null, null);
    }
}
