package io.rdmasim.kafka;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counters over all shards of one service. A shard that is run again is counted again. */
public final class ServiceCounters {
    public static final String RECORDS = "records";
    public static final String ROUNDS = "rounds";
    public static final String SIMULATED_NS = "simulated_ns";
    public static final String WAITED_NS = "waited_ns";

    private final Map<String, LongAdder> sums = new ConcurrentHashMap<>();

    /** Returns a counter, named by one of this class's constants or by the name of a run's metric. */
    public long get(String name) {
        return adder(name).sum();
    }

    LongAdder adder(String name) {
        return sums.computeIfAbsent(name, unused -> new LongAdder());
    }
}
