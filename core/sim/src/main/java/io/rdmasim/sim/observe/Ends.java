package io.rdmasim.sim.observe;

import java.util.List;
import org.agrona.collections.Hashing;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the peer of a connection's end: the end on the other host that has the same GUIDs and ids, swapped. */
public final class Ends {
    private static final long UNKNOWN = -1;

    /** A small number for each adapter's GUID, so that it fits one primitive key together with an id. */
    private final Long2LongHashMap adapters = new Long2LongHashMap(UNKNOWN);

    private final Long2ObjectHashMap<ConnectionEnd> byOwner;

    public Ends(List<ConnectionEnd> ends) {
        byOwner = new Long2ObjectHashMap<>(2 * ends.size(), Hashing.DEFAULT_LOAD_FACTOR);
        for (ConnectionEnd end : ends) {
            adapters.putIfAbsent(end.localGuid(), adapters.size());
            byOwner.put(keyOf(end.localGuid(), end.localId()), end);
        }
    }

    public @Nullable ConnectionEnd peerOf(ConnectionEnd end) {
        ConnectionEnd peer = byOwner.get(keyOf(end.remoteGuid(), end.remoteId()));
        return peer != null && peer.remoteGuid() == end.localGuid() && peer.remoteId() == end.localId() ? peer : null;
    }

    /**
     * Returns how long the end's connection has not worked: since the peer was last heard if the peer no longer holds it, or
     * else since either side stalled. It is 0 for a connection that works.
     */
    public long downFor(ConnectionEnd end) {
        ConnectionEnd peer = peerOf(end);
        return peer == null ? end.silentFor() : Math.max(end.stalledFor(), peer.stalledFor());
    }

    /** Whether the end's queue pair sends to another than that of its peer. */
    public boolean isMismatched(ConnectionEnd end) {
        ConnectionEnd peer = peerOf(end);
        return peer != null && end.qpn() != 0 && peer.qpn() != 0 && end.peerQpn() != peer.qpn();
    }

    private long keyOf(long guid, int id) {
        return adapters.get(guid) << Integer.SIZE | Integer.toUnsignedLong(id);
    }
}
