package io.rdmasim.analysis;

import io.rdmasim.sim.observe.ConnectionEnd;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the peer of a connection's end: the end on the other host that has the same GUIDs and ids, swapped. */
final class Ends {
    private record Key(long guid, int id, long remoteGuid, int remoteId) {}

    private final Map<Key, ConnectionEnd> byOwner = new HashMap<>();

    Ends(List<ConnectionEnd> ends) {
        ends.forEach(
                end -> byOwner.put(new Key(end.localGuid(), end.localId(), end.remoteGuid(), end.remoteId()), end));
    }

    @Nullable
    ConnectionEnd peerOf(ConnectionEnd end) {
        return byOwner.get(new Key(end.remoteGuid(), end.remoteId(), end.localGuid(), end.localId()));
    }
}
