package io.rdmasim.sim.host.cm;

import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Finds an adapter's connections by what their peers call them: the remote id and the remote queue pair. */
final class PeerIndex {
    private static final long UNKNOWN = -1;

    /** A small number for each peer's GUID, so that it fits one primitive key together with an id or a QPN. */
    private final Long2LongHashMap peers = new Long2LongHashMap(UNKNOWN);

    private final Long2ObjectHashMap<CmConnection> byId = new Long2ObjectHashMap<>();
    private final Long2ObjectHashMap<CmConnection> byQp = new Long2ObjectHashMap<>();

    int size() {
        return byId.size() + byQp.size();
    }

    @Nullable
    CmConnection withId(long guid, int remoteId) {
        return byId.get(keyOf(guid, remoteId));
    }

    @Nullable
    CmConnection withQp(long guid, int remoteQpn) {
        return byQp.get(keyOf(guid, remoteQpn));
    }

    void add(CmConnection connection) {
        peers.putIfAbsent(connection.remoteGuid(), peers.size());
        byId.put(keyOf(connection.remoteGuid(), connection.remoteId()), connection);
        byQp.put(keyOf(connection.remoteGuid(), connection.remoteQpn()), connection);
    }

    void remove(CmConnection connection) {
        byId.remove(keyOf(connection.remoteGuid(), connection.remoteId()), connection);
        byQp.remove(keyOf(connection.remoteGuid(), connection.remoteQpn()), connection);
    }

    private long keyOf(long guid, int number) {
        return peers.get(guid) << Integer.SIZE | Integer.toUnsignedLong(number);
    }
}
