package io.rdmasim.sim.scenario.app;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.apps.StripedWrite;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Selector;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The keys of {@code app: striped-write}. */
public record StripedWriteSpec(
        @Key(
                unit = Key.Unit.HOSTS,
                doc = "The hosts of the servers, which the app starts itself. They are dealt out to the clients"
                        + " in turn.")
        Selector to,

        @Key(fallback = "12001", min = 1, max = 0xffff, doc = Pairs.PORT)
        int port,

        @Key(fallback = "1MiB", unit = Key.Unit.BYTES, min = 1, max = 1 << 30, doc = "The size of each slice.")
        int size,

        @Key(
                fallback = "100ms",
                unit = Key.Unit.TIME,
                doc =
                        "A batch begins at the next multiple of this time after the last has ended. With `0` it begins at once.")
        long interval,

        @Key(
                fallback = "20s",
                unit = Key.Unit.TIME,
                min = 1,
                doc = "How long a batch may take. One that takes longer counts as an error.")
        long batchTimeout,

        @Key(
                fallback = "reconnect",
                doc = "What becomes of a rail whose queue pair has failed. With `reconnect`, the rail is left"
                        + " out until it has a new queue pair. With `reuse`, it keeps the dead queue pair, and is"
                        + " left out only while its port is down.")
        StripedWrite.OnError onError,

        @Key(doc = QpSpec.DOC) QpSpec qp,
        @Key(doc = ReconnectSpec.DOC) ReconnectSpec reconnect)
        implements AppKind {

    @Override
    public String description() {
        return "writes batches of data to a server, as a transfer engine for KV caches does. It uses"
                + " every *rail*, which is a pair of one adapter on each of the two machines. A batch has"
                + " one slice for each rail, and the rails that work take the slices of those that do not."
                + " The server checks every slice.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        List<List<NodeSpec>> clients = app.adapters();
        List<List<NodeSpec>> servers = app.serverAdapters(to, other -> false);
        List<NodeSpec> firsts =
                servers.stream().map(adapters -> adapters.get(0)).toList();
        app.listen(servers.stream().flatMap(List::stream).toList(), AppResolver.PortSpace.RDMA_CM, port);
        app.reserve(Rails.most(clients));
        app.connect(new AppResolver.Connections(firsts, 1, AppResolver.PortSpace.RDMA_CM));
        StripedWrite.Settings settings = new StripedWrite.Settings(
                port, size, interval, batchTimeout, onError, qp.managed(app), reconnect.withUsualDelay(SECOND));

        NavigableMap<Integer, Function<AppContext, App>> programs = Placements.eachMachine(
                servers,
                (process, adapters) -> new StripedWrite(process, settings, Rails.names(adapters), new TreeMap<>()));
        Rails rails = new Rails(app.fabric().topology());
        ServerChoice choice = new ServerChoice(app.hosts(), firsts, 1);
        for (int client = 0; client < clients.size(); client++) {
            NodeSpec first = clients.get(client).get(0);
            List<String> listensOn =
                    firsts.contains(first) ? Rails.names(servers.get(firsts.indexOf(first))) : List.of();
            Map<String, String> own = rails.between(
                    clients.get(client),
                    servers.get(firsts.indexOf(choice.serversOf(client).get(0))));
            programs.put(first.id(), process -> new StripedWrite(process, settings, listensOn, own));
        }
        return programs;
    }
}
