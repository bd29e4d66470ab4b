package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.apps.NetPipe;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;

/** NetPIPE on SDP. */
public record NetpipeSpec(
        @Inline SocketKeys socket,

        @Key(fallback = "5002", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(
                fallback = "1",
                unit = Unit.BYTES,
                min = 1,
                max = SocketKeys.MAX_MESSAGE_BYTES,
                doc = "The size of the smallest message.")
        int minSize,

        @Key(
                unit = Unit.BYTES,
                min = 1,
                max = SocketKeys.MAX_MESSAGE_BYTES,
                absent = "`1MiB`, or `min_size` if that is more",
                doc = "The size of the largest message.")
        OptionalInt maxSize,

        @Key(
                unit = Unit.BYTES,
                min = 1,
                max = SocketKeys.MAX_MESSAGE_BYTES,
                absent = "none",
                doc = "Measures this one size, in place of those from `min_size` to `max_size`.")
        OptionalInt size,

        @Key(fallback = "10", min = 1, doc = "How many exchanges are made of each size.")
        int iters,

        @Key(fallback = "false", doc = "Whether the tool uses asynchronous I/O.")
        boolean async)
        implements AppKind {
    @Override
    public String description() {
        return "is like NetPIPE, on SDP.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        app.refuseBoth("size", "min_size");
        app.refuseBoth("size", "max_size");
        int least = size.orElse(minSize);
        int most = size.orElse(maxSize.orElse(Math.max(least, 1 << 20)));
        if (most < least) {
            throw app.error("max_size", "must be at least " + least + " bytes");
        }
        NetPipe.Settings settings = new NetPipe.Settings(
                socket.link(app, Sockets.Protocol.SDP, port, /* bufferBytes= */ 1 << 20, async), least, most, iters);
        return socket.programs(
                app, Sockets.Protocol.SDP, port, (process, pairing) -> new NetPipe(process, settings, pairing));
    }
}
