package io.rdmasim.sim.observe;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.event.EvidenceEvent;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.LongArrayList;

/** The totals and end state of some of a run's nodes. All are integers, so tallies merge exactly in any order. */
public final class Tally {

    private final NavigableMap<String, Long> sums = new TreeMap<>();
    private final NavigableMap<String, Long> peaks = new TreeMap<>();
    private final NavigableMap<Long, Long> requestsBySecond = new TreeMap<>();
    private final NavigableMap<String, AppTally> apps = new TreeMap<>();
    private final NavigableMap<Integer, Long> digests = new TreeMap<>();
    private final NavigableMap<Integer, Long> sentBytes = new TreeMap<>();
    private final List<NodeHistory> load = new ArrayList<>();
    private final LongArrayList recoveries = new LongArrayList();
    private final List<ConnectionEnd> ends = new ArrayList<>();
    private final List<EvidenceEvent> evidence = new ArrayList<>();

    public void add(String name, long amount) {
        sums.merge(name, amount, Long::sum);
    }

    public void peak(String name, long value) {
        peaks.merge(name, value, Math::max);
    }

    /** Counts REQs sent in one second of simulated time. */
    public void requests(long second, long count) {
        requestsBySecond.merge(second, count, Long::sum);
    }

    public AppTally app(String name) {
        return apps.computeIfAbsent(name, unused -> new AppTally());
    }

    public NavigableMap<String, Long> sums() {
        return sums;
    }

    public NavigableMap<String, Long> peaks() {
        return peaks;
    }

    public NavigableMap<Long, Long> requestsBySecond() {
        return requestsBySecond;
    }

    public NavigableMap<String, AppTally> apps() {
        return apps;
    }

    /** Each node's digest, by node. */
    public NavigableMap<Integer, Long> digests() {
        return digests;
    }

    /** Returns the bytes that each node has sent, by node id. */
    public NavigableMap<Integer, Long> sentBytes() {
        return sentBytes;
    }

    /** Returns the bytes that each node has sent over time, as one history for each shard. */
    public List<NodeHistory> load() {
        return load;
    }

    /** The time from each loss of a connection to its replacement, or to the end of the run. */
    public LongArrayList recoveries() {
        return recoveries;
    }

    public List<ConnectionEnd> ends() {
        return ends;
    }

    /** Returns the evidence events. Those of one node are in time order, but the nodes are in no particular order. */
    public List<EvidenceEvent> evidence() {
        return evidence;
    }

    /** The evidence of one kind. */
    public <T extends EvidenceEvent> Stream<T> evidence(Class<T> kind) {
        return evidence.stream().filter(kind::isInstance).map(kind::cast);
    }

    public void merge(Tally other) {
        other.sums.forEach(this::add);
        other.peaks.forEach(this::peak);
        other.requestsBySecond.forEach(this::requests);
        other.apps.forEach((name, app) -> app(name).merge(app));
        digests.putAll(other.digests);
        sentBytes.putAll(other.sentBytes);
        load.addAll(other.load);
        recoveries.addAll(other.recoveries);
        ends.addAll(other.ends);
        evidence.addAll(other.evidence);
    }

    /** The nodes' digests folded in order, as hexadecimal. */
    public String digest() {
        long digest = Digest.EMPTY;
        for (long node : digests.values()) {
            digest = Digest.fold(digest, node);
        }
        return HexFormat.of().toHexDigits(digest);
    }
}
