package io.rdmasim.runner.page;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.NodeHistory;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What shades the map: each node's load, and its failures and drops, for the whole run and for each moment. */
public final class MapShades implements Consumer<Event> {
    /**
     * The map in one interval. Both lists are by node, and are empty if all their values are 0.
     *
     * @param load bytes sent in a second
     * @param troubles lost connections, failed attempts, apps' errors and dropped packets
     */
    public record Frame(double fromS, double untilS, List<Long> load, List<Long> troubles) {}

    private final Topology topology;
    private final BitSet managers = new BitSet();
    private final NodeHistory troubles;
    private final long[] allTroubles;

    /** For each node, the bytes that its service has last reported it to have sent, and the time of that report. */
    private final long[] reportedBytes;

    private final long[] reportedAt;

    /** Each node's rate between its last two reports, or over the whole run once that has finished. */
    private final long[] rates;

    private NodeHistory load;
    private boolean exact;

    MapShades(Scenario scenario) {
        topology = scenario.topology();
        scenario.managers().forEach(manager -> managers.set(manager.node()));
        int nodes = topology.nodes().size();
        troubles = new NodeHistory(nodes);
        load = new NodeHistory(nodes);
        allTroubles = new long[nodes];
        reportedBytes = new long[nodes];
        reportedAt = new long[nodes];
        rates = new long[nodes];
    }

    @Override
    public void accept(Event event) {
        if (event instanceof PacketEvent.Dropped
                || event instanceof ConnectionEvent.Ended
                || event instanceof AppEvent.ErrorCounted) {
            troubles.add(event.node(), event.time(), 1);
            allTroubles[event.node()]++;
        }
    }

    /** Takes a service's report that a node had sent {@code bytes} in all by {@code time}. */
    public void reported(int node, long time, long bytes) {
        // A shard that is taken over reports from 0 again.
        if (time > reportedAt[node]) {
            long more = bytes - reportedBytes[node];
            load.spread(node, reportedAt[node], time, more);
            rates[node] = rate(more, time - reportedAt[node]);
            reportedBytes[node] = bytes;
            reportedAt[node] = time;
        }
    }

    /**
     * Takes the totals of a run that has ended at {@code end}. Their history replaces the services' reports, unless it
     * is missing, as in a run of release 0.1.0, or too coarse, as in a run that was stopped very early.
     */
    public void finish(Tally totals, long end) {
        Arrays.setAll(rates, node -> rate(totals.sentBytes().getOrDefault(node, 0L), end));
        NodeHistory recorded = new NodeHistory(rates.length);
        totals.load().forEach(recorded::addAll);
        if (load.bins().isEmpty() || (!recorded.bins().isEmpty() && recorded.width() <= 4 * load.width())) {
            load = recorded;
            exact = true;
        }
    }

    /** Returns the frame that holds {@code time}, in a run that has got as far as {@code reached}. */
    public Frame frameAt(long time, long reached) {
        long width = align(reached);
        return frame((int) (Math.max(0, Math.min(time, reached - 1)) / width), reached);
    }

    List<Frame> frames(long end) {
        return IntStream.rangeClosed(0, (int) ((end - 1) / align(end)))
                .mapToObj(bin -> frame(bin, end))
                .toList();
    }

    void addTo(Map<String, Object> json, long reached) {
        long width = align(reached);
        json.put("load", rates.clone());
        json.put("troubles", allTroubles.clone());
        json.put("load_is_exact", exact);
        json.put("peak_load", peaks(load).map(bytes -> rate(bytes, width)).toArray());
        json.put("peak_troubles", peaks(troubles).toArray());
    }

    /** Gives both histories the same bins, and returns their width. */
    private long align(long reached) {
        load.cover(Math.max(0, reached - 1));
        load.widenTo(troubles.width());
        troubles.widenTo(load.width());
        return load.width();
    }

    private Frame frame(int bin, long reached) {
        long from = bin * load.width();
        long length = Math.max(1, Math.min(load.width(), reached - from));
        return new Frame(
                Time.toSeconds(from),
                Time.toSeconds(from + length),
                amounts(load, bin).map(bytes -> rate(bytes, length)).boxed().toList(),
                amounts(troubles, bin).boxed().toList());
    }

    /** Returns the most that a host had in any bin, and then the most of a switch. Managers would dwarf the others. */
    private LongStream peaks(NodeHistory history) {
        long[] peaks = new long[2];
        for (long[] amounts : history.bins().values()) {
            for (int node = managers.nextClearBit(0); node < amounts.length; node = managers.nextClearBit(node + 1)) {
                int kind = topology.node(node).isSwitch() ? 1 : 0;
                peaks[kind] = Math.max(peaks[kind], amounts[node]);
            }
        }
        return LongStream.of(peaks);
    }

    private static LongStream amounts(NodeHistory history, int bin) {
        return LongStream.of(history.bins().getOrDefault(bin, new long[0]));
    }

    private static long rate(long bytes, long time) {
        return Math.round(bytes / Time.toSeconds(time));
    }
}
