package io.rdmasim.sim.apps;

import io.rdmasim.api.ConnParam;
import io.rdmasim.api.WantedConnection;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The active side of a transfer whose bytes are checked. Its request names the pattern that the data follows, and the reply
 * is the peer's {@link Endpoint#offer}.
 */
abstract class PatternInitiator extends ActiveSide {
    final long pattern;
    long remoteAddress;
    int rkey;

    PatternInitiator(Endpoints endpoints, Settings settings, String server, @Nullable WantedConnection wanted) {
        super(endpoints, settings, server, wanted);
        pattern = endpoints.process.random().nextLong() | 1;
    }

    /** The connection is up, and the peer's buffer is known. */
    abstract void ready();

    @Override
    final ConnParam connParam(ConnParam usual) {
        return usual.privateData(
                ByteBuffer.allocate(Long.BYTES).putLong(pattern).array());
    }

    @Override
    final void connected(ByteBuffer peerData) {
        remoteAddress = peerData.getLong();
        rkey = peerData.getInt();
        ready();
    }
}
