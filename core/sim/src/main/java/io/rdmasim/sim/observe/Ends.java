package io.rdmasim.sim.observe;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the peer of a connection's end: the end on the other host that has the same GUIDs and ids, swapped. */
public final class Ends {
    private record Key(long guid, int id, long remoteGuid, int remoteId) {}

    private final Map<Key, ConnectionEnd> byOwner = new LinkedHashMap<>();

    public Ends(List<ConnectionEnd> ends) {
        ends.forEach(
                end -> byOwner.put(new Key(end.localGuid(), end.localId(), end.remoteGuid(), end.remoteId()), end));
    }

    public @Nullable ConnectionEnd peerOf(ConnectionEnd end) {
        return byOwner.get(new Key(end.remoteGuid(), end.remoteId(), end.localGuid(), end.localId()));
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
}
