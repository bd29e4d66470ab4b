package io.rdmasim.kafka;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;

/** Finds when runs were started or imported, which is when the first record of each was written. */
public final class StartTimes {
    private static final int TIMEOUT_MS = 3000;

    private StartTimes() {}

    /** Returns the times by run id. A run whose time the broker cannot tell, as when it is being deleted, is left out. */
    public static Map<String, Instant> of(Bus bus, List<String> runIds) {
        ListOffsetsResult firsts = bus.admin()
                .listOffsets(
                        runIds.stream()
                                .collect(Collectors.toMap(
                                        id -> bus.topicsOf(id).control(), id -> OffsetSpec.forTimestamp(0))),
                        new ListOffsetsOptions().timeoutMs(TIMEOUT_MS));
        Map<String, Instant> times = new HashMap<>();
        for (String id : runIds) {
            long millis = firsts.partitionResult(bus.topicsOf(id).control())
                    .toCompletionStage()
                    .handle((first, failure) -> failure == null ? first.timestamp() : -1L)
                    .toCompletableFuture()
                    .join();
            if (millis >= 0) {
                times.put(id, Instant.ofEpochMilli(millis));
            }
        }
        return times;
    }
}
