package io.rdmasim.bus;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What all the shards of one service have done. A shard that is run again counts again. */
public final class ServiceCounters {
    public static final String RECORDS = "records";
    public static final String ROUNDS = "rounds";
    public static final String SIMULATED_NS = "simulated_ns";
    public static final String WAITED_NS = "waited_ns";

    private final Map<String, LongAdder> sums = new ConcurrentHashMap<>();

    /** By one of the names above, or by that of a run's metric. */
    public long get(String name) {
        return adder(name).sum();
    }

    LongAdder adder(String name) {
        return sums.computeIfAbsent(name, unused -> new LongAdder());
    }
}
