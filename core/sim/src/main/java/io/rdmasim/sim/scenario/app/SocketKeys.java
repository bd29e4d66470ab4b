package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.apps.Pairing;
import io.rdmasim.sim.apps.SocketTool;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The keys that the benchmarks on SDP and on rsockets share. */
public record SocketKeys(
        @Inline Pairs pairs,
        @Key(doc = QpSpec.DOC) QpSpec qp,

        @Key(absent = "no retry, as in the real program", doc = ReconnectSpec.DOC)
        Optional<ReconnectSpec> reconnect) {
    /** Messages on sockets are held as real bytes, which limits their size. */
    static final int MAX_MESSAGE_BYTES = 1 << 26;

    SocketTool.Link link(AppResolver app, Sockets.Protocol protocol, int port, int bufferBytes, boolean async) {
        QpSpec.Rnr.warnOnSockets(app);
        return new SocketTool.Link(
                protocol,
                port,
                qp.managed(app).forSockets().withBufferBytes(bufferBytes),
                async,
                reconnect.map(ReconnectSpec::forTool).orElse(Backoff.NONE));
    }

    NavigableMap<Integer, Function<AppContext, App>> programs(
            AppResolver app, Sockets.Protocol protocol, int port, BiFunction<AppContext, Pairing, App> tool) {
        return pairs.place(app, pairs.servers(app, port, AppResolver.PortSpace.of(protocol)), tool);
    }
}
