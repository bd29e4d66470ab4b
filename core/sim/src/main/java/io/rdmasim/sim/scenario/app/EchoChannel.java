package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.Sockets;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Source;
import org.jspecify.annotations.Nullable;

/** The keys on which a {@code client} and its {@code server} have to agree. */
public record EchoChannel(
        @Key(fallback = "4420", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(fallback = "rc", doc = "What carries the echoes: RC queue pairs, SDP sockets or rsockets.")
        Transport transport) {

    /** What carries the echoes. */
    public enum Transport {
        RC,
        SDP,
        RSOCKET
    }

    /** Returns the protocol of the sockets, or null for plain verbs. */
    Sockets.@Nullable Protocol protocol(Source source) {
        if (transport == Transport.RC) {
            return null;
        }
        QpSpec.Rnr.warnOnSockets(source);
        return transport == Transport.SDP ? Sockets.Protocol.SDP : Sockets.Protocol.RSOCKET;
    }

    AppResolver.PortSpace space() {
        return transport == Transport.SDP ? AppResolver.PortSpace.SDP : AppResolver.PortSpace.RDMA_CM;
    }
}
