package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.apps.Rstream;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.keys.WordOr;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/** librdmacm's {@code rstream}. */
public record RstreamSpec(
        @Inline SocketKeys socket,

        @Key(fallback = "7471", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(
                fallback = "1MiB",
                unit = Unit.BYTES,
                min = 4096,
                max = 1 << 28,
                doc = "The size of each of an rsocket's two rings.")
        int buffer,

        @Key(fallback = "100", min = 1, doc = "The most messages that one test of the series sends.")
        int maxMessages,

        @Key(
                unit = Unit.BYTES,
                min = 1,
                max = SocketKeys.MAX_MESSAGE_BYTES,
                absent = "four sizes; `1000` in a single test",
                doc = "The size of the messages of a single test. With `all`, the series has 33 sizes from 64 bytes"
                        + " to 6 MiB.")
        Optional<WordOr<Sizes, Integer>> size,

        @Key(min = 1, absent = "`1000`", doc = "How many messages each iteration of a single test sends.")
        OptionalInt transfers,

        @Key(min = 1, absent = "`1`", doc = "How many iterations a single test has.")
        OptionalInt iters)
        implements AppKind {
    /** The word that asks for the long series. */
    public enum Sizes {
        ALL
    }

    @Override
    public String description() {
        return "is like `rstream`, on rsockets. It runs a series of latency tests, and then one of bandwidth"
                + " tests. A number in `size`, `transfers` or `iters` asks for a single test instead.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        Rstream.Settings settings = new Rstream.Settings(
                socket.link(app, Sockets.Protocol.RSOCKET, port, buffer, /* async= */ false), runs(app));
        return socket.programs(
                app, Sockets.Protocol.RSOCKET, port, (process, pairing) -> new Rstream(process, settings, pairing));
    }

    private List<List<Rstream.Test>> runs(Source source) {
        boolean all = size.isPresent() && size.get().is(Sizes.ALL);
        Optional<Integer> bytes = size.flatMap(WordOr::value);
        String single =
                bytes.isPresent() ? "size" : iters.isPresent() ? "iters" : transfers.isPresent() ? "transfers" : null;
        if (single == null) {
            return Rstream.latencyThenBandwidth(all ? Rstream.ALL_SIZES : Rstream.USUAL_SIZES, maxMessages);
        }
        source.refuseBoth(single, "max_messages");
        if (all) {
            throw source.error(single, "is for a single size; with 'size: all' use max_messages");
        }
        return List.of(
                List.of(new Rstream.Test("custom", bytes.orElse(1000), transfers.orElse(1000), iters.orElse(1))));
    }
}
