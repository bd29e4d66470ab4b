package io.rdmasim.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Locale;

/** How much of a storm's CPU time twelve services can spend at the same time. Two cores are enough to measure that. */
final class Scale {
    private static final String STORM = "bench/scenarios/scale.yaml";

    private Scale() {}

    static void measure(Product product) throws IOException, InterruptedException {
        Product.Run alone = product.run(STORM, "--threads", "1");
        Product.Run shared;
        long logBytes;
        try (Product.Cluster cluster = product.up("--node-services", "8", "--switch-services", "3")) {
            shared = cluster.run(STORM);
            logBytes = Product.bytesUnder(cluster.dir());
        }
        if (!shared.summary().required("digest").equals(alone.summary().required("digest"))) {
            throw new IllegalStateException("the digest on twelve services differs from that of one process");
        }
        JsonNode execution = shared.summary().required("execution");
        double cpu = execution.required("cpu_s").asDouble();
        double path = execution.required("critical_path_s").asDouble();
        System.out.printf("%n| Shard | Service | Model's CPU s | Records |%n|--:|---|--:|--:|%n");
        for (JsonNode shard : execution.required("shards")) {
            System.out.printf(
                    Locale.ROOT,
                    "| %d | %s | %.1f | %,d |%n",
                    shard.required("shard").asInt(),
                    shard.required("role").asText(),
                    shard.required("cpu_s").asDouble(),
                    shard.required("records").asLong());
        }
        System.out.printf(
                Locale.ROOT,
                "%nThe model took %.1f CPU s, %.1f times its critical path of %.1f s, in %,d rounds.%n"
                        + "All processes took %.0f CPU s, %.0f s of wall time and %,d MiB, and wrote %,d MB of log.%n"
                        + "One process gave the same digest in %.1f CPU s.%n",
                cpu,
                cpu / path,
                path,
                execution.required("rounds").asLong(),
                shared.usage().cpu(),
                shared.usage().wall(),
                shared.usage().peakMib(),
                logBytes / 1_000_000,
                alone.usage().cpu());
    }
}
