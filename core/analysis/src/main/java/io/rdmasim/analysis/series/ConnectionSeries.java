package io.rdmasim.analysis.series;

import io.rdmasim.analysis.series.Column.Unit;
import io.rdmasim.analysis.series.Grid.Merge;
import io.rdmasim.analysis.series.Grid.Track;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Ends;
import io.rdmasim.sim.observe.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** Follows the connections that the apps want: how many are up, and since when each of the others is down. */
final class ConnectionSeries {
    /** A connection of this node's machine that has been down from {@code since} until now. */
    record Outage(int node, long since) {}

    /** What {@link #accept} returns for an event that is not the end of a recovery. */
    static final long NO_RECOVERY = -1;

    private final Topology topology;
    private final Grid grid;
    private final Track established;
    private final Track lost;
    private final Track failed;
    private final Track longestRecovery;

    /** By how much the number of connections that the apps count as up has changed, and the least that it has been. */
    private final Track change;

    private final Track fewest;

    /** The connections that stopped working without their apps' knowing, which only the end of the run reveals. */
    private final Track lapses;

    private final List<Outage> unnoticed = new ArrayList<>();

    /**
     * For each machine, since when each of its connections is down. For a connection that has never been up, the time
     * is stored as {@code ~time}, so that its first success is not counted as a recovery.
     */
    private final @Nullable Long2LongHashMap[] down;

    private long up;

    ConnectionSeries(Topology topology, Grid grid) {
        this.topology = topology;
        this.grid = grid;
        down = new Long2LongHashMap[topology.nodes().size()];
        established = grid.track(Merge.SUM);
        lost = grid.track(Merge.SUM);
        failed = grid.track(Merge.SUM);
        longestRecovery = grid.track(Merge.MAX);
        change = grid.track(Merge.SUM);
        fewest = grid.track(Merge.MIN);
        lapses = grid.track(Merge.SUM);
    }

    /** Takes an event. If it replaces a connection that was lost, the result is how long that took. */
    long accept(ConnectionEvent event) {
        Long2LongHashMap since = downOn(topology.leaderOf(event.node()));
        long slot = (long) event.app() << Integer.SIZE | event.connection();
        long time = event.time();
        if (event instanceof ConnectionEvent.Established) {
            established.record(time, 1);
            changeUp(time, 1);
            long lostAt = since.remove(slot);
            if (lostAt >= 0 && lostAt != Time.NEVER) {
                longestRecovery.record(time, time - lostAt);
                return time - lostAt;
            }
        } else if (event instanceof ConnectionEvent.Lost) {
            lost.record(time, 1);
            changeUp(time, -1);
            since.put(slot, time);
        } else if (event instanceof ConnectionEvent.Failed) {
            failed.record(time, 1);
            since.putIfAbsent(
                    slot,
                    ~(event.side().equals(Side.UNKNOWN) ? time : event.side().since()));
        } else if (since.remove(slot) == Time.NEVER) {
            // A real program has closed a connection that was up.
            changeUp(time, -1);
        }
        return NO_RECOVERY;
    }

    /**
     * Takes down the connections that the apps count as up and the metrics do not. One that its peer no longer holds
     * goes down with the first fault on that peer since it was last heard, and any other from when it last worked.
     */
    void finish(Tally totals, long end, Steps steps) {
        Map<Long, Integer> nodeOfGuid = new HashMap<>();
        topology.hosts().forEach(host -> nodeOfGuid.put(host.guid(), host.id()));
        Ends pairs = new Ends(totals.ends());
        long working = 0;
        for (ConnectionEnd own : totals.ends()) {
            if (!own.wanted()) {
                continue;
            }
            long since = end - pairs.downFor(own);
            boolean halfOpen = pairs.peerOf(own) == null;
            Integer node = nodeOfGuid.get(own.localGuid());
            Integer peer = nodeOfGuid.get(own.remoteGuid());
            if (since < end && node != null) {
                unnoticed.add(new Outage(
                        node,
                        halfOpen && peer != null ? steps.firstHit(peer, since).orElse(since) : since));
            } else if (!halfOpen) {
                working++;
            }
        }
        totals.evidence(EvidenceEvent.DeadUnnoticed.class)
                .forEach(dead -> unnoticed.add(new Outage(dead.node(), dead.since())));
        unnoticed.forEach(outage -> lapses.record(outage.since, 1));
        finish(working, end);
    }

    /** Takes down, in the last row, the connections of which nothing says when they last worked, as in a run of release 0.1.0. */
    void finish(long working, long end) {
        lapses.record(end - 1, up - unnoticed.size() - working);
    }

    void forEachOutage(Consumer<Outage> action) {
        IntStream.range(0, down.length)
                .filter(node -> down[node] != null)
                .forEach(node -> downOn(node)
                        .forEachLong((slot, since) -> action.accept(new Outage(node, since < 0 ? ~since : since))));
        unnoticed.forEach(action);
    }

    /** Returns the columns. The first holds the fewest connections that were up in each row. */
    List<Column> columns() {
        int blank = grid.used();
        long[] least = new long[blank + 1];
        long[] last = new long[blank + 1];
        long counted = 0;
        long lapsed = 0;
        for (int row = 0; row <= blank; row++) {
            long lowest = Math.min(counted, fewest.get(row)) - lapsed;
            counted += change.get(row);
            lapsed += lapses.get(row);
            last[row] = Math.max(0, counted - lapsed);
            least[row] = Math.max(0, Math.min(lowest, last[row]));
        }
        return List.of(
                new Column("connections.up", Unit.LEVEL, row -> least[Math.min(row, blank)]),
                new Column("connections.up.last", Unit.LEVEL, row -> last[Math.min(row, blank)]),
                new Column(Counter.CONNECTIONS_ESTABLISHED.metric(), Unit.COUNT, established::get),
                new Column(Counter.CONNECTIONS_LOST.metric(), Unit.COUNT, lost::get),
                new Column(Counter.CONNECTIONS_FAILED.metric(), Unit.COUNT, failed::get),
                new Column("recovery.max_s", Unit.TIME, longestRecovery::get));
    }

    private Long2LongHashMap downOn(int machine) {
        Long2LongHashMap connections = down[machine];
        if (connections == null) {
            connections = new Long2LongHashMap(Time.NEVER);
            down[machine] = connections;
        }
        return connections;
    }

    private void changeUp(long time, int by) {
        up += by;
        change.record(time, by);
        fewest.record(time, up);
    }
}
