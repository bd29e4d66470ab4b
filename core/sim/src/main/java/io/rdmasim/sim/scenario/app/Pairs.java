package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.apps.Pairing;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The keys of a tool whose hosts each have one server, which the tool starts itself. */
public record Pairs(
        @Key(
                unit = Unit.HOSTS,
                absent = "none",
                doc = "The hosts of the servers, which are dealt out to the clients in turn. No client gets its"
                        + " own host, unless that is the only server. Give either this key or `pattern`.")
        Optional<Selector> to,

        @Key(
                absent = "none",
                doc = "With `permutation`, each of the `hosts` gets another of them as its server, chosen by"
                        + " the seed.")
        Optional<Pairs.Shuffle> pattern,

        @Key(
                fallback = "both",
                doc =
                        "Which sides of the tool run, for use with a real program. With `client` no server is started. With `server` the `hosts` are the servers, and there are no clients.")
        Pairs.Sides side) {
    static final String PORT = "The port on which the server listens.";

    /** How hosts are paired among themselves. */
    public enum Shuffle {
        PERMUTATION
    }

    /** The sides of a tool that the app runs. */
    public enum Sides {
        BOTH,
        CLIENT,
        SERVER
    }

    /** Gives the programs by host, for the servers that {@code servers} has chosen. */
    NavigableMap<Integer, Function<AppContext, App>> place(
            AppResolver app, List<NodeSpec> servers, BiFunction<AppContext, Pairing, App> tool) {
        return side == Sides.SERVER
                ? Placements.each(servers, process -> tool.apply(process, new Pairing(null, true)))
                : Placements.pairs(app.hosts(), servers, side == Sides.BOTH, tool);
    }

    /** Chooses the servers, and claims the port on them. */
    List<NodeSpec> servers(AppResolver app, int port, AppResolver.PortSpace space) {
        return servers(app, port, space, OptionalInt.empty());
    }

    /** Chooses the servers of a tool on verbs, whose port space depends on how it connects. */
    List<NodeSpec> servers(AppResolver app, int port, QpOptions qp) {
        return qp.manual() == null
                ? servers(app, port, AppResolver.PortSpace.RDMA_CM)
                : servers(
                        app,
                        port,
                        AppResolver.PortSpace.BY_HAND,
                        OptionalInt.of(qp.manual().pkeyIndex()));
    }

    private List<NodeSpec> servers(AppResolver app, int port, AppResolver.PortSpace space, OptionalInt pkeyIndex) {
        if (side == Sides.SERVER) {
            if (to.isPresent() || pattern.isPresent()) {
                throw app.error(
                        "side", "with 'side: server' the hosts are the servers, so give neither 'to' nor 'pattern'");
            }
            app.listen(app.hosts(), space, port);
            return app.hosts();
        }
        if (to.isPresent() == pattern.isPresent()) {
            throw app.error("", "give either 'to' or 'pattern: permutation'");
        }
        if (pattern.isPresent() && app.hosts().size() < 2) {
            throw app.error("hosts", "a permutation needs two hosts or more");
        }
        List<NodeSpec> servers = to.isPresent()
                ? app.servers(to.get(), other -> false)
                : Placements.permutation(app.hosts(), app.seed(), app.name());
        if (side == Sides.BOTH) {
            app.listen(servers, space, port);
        }
        app.connect(new AppResolver.Connections(servers, 1, space, pkeyIndex));
        return servers;
    }
}
