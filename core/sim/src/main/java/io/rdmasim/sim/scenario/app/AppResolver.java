package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.Source;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;

/** What one entry of {@code apps} may ask of the rest of the scenario while it is resolved. */
public interface AppResolver extends Source {
    /** Each of these has its own port numbers. */
    enum PortSpace {
        RDMA_CM,
        BY_HAND,
        SDP,
        TCP;

        static PortSpace of(Sockets.Protocol protocol) {
            return protocol == Sockets.Protocol.SDP ? SDP : RDMA_CM;
        }
    }

    /**
     * The connections that an app's hosts will make.
     *
     * @param fanout how many of the servers each host takes
     * @param pkeyIndex present if the queue pairs are connected by hand
     */
    record Connections(List<NodeSpec> servers, int fanout, PortSpace space, OptionalInt pkeyIndex) {
        Connections(List<NodeSpec> servers, int fanout, PortSpace space) {
            this(servers, fanout, space, OptionalInt.empty());
        }
    }

    /** The app's name in the scenario. */
    String name();

    /** The app's place in the scenario's list. */
    int index();

    /** For each machine that the entry names, the adapter that the app uses there. */
    List<NodeSpec> hosts();

    /** For each machine that the entry names, all its selected adapters, or the one that {@code adapter} names. */
    List<List<NodeSpec>> adapters();

    /**
     * One adapter for each selected machine. An adapter on which an app that {@code serves} this one runs comes first,
     * and then the one on this app's own rail.
     */
    List<NodeSpec> servers(Selector to, Predicate<AppKind> serves);

    /** Returns the adapters of each selected machine on which an app that {@code serves} this one runs, or else all of them. */
    List<List<NodeSpec>> serverAdapters(Selector to, Predicate<AppKind> serves);

    Fabric fabric();

    long seed();

    /** Every app of the scenario, in order. */
    List<AppKind> allApps();

    /** Claims a port on these hosts. It is an error if another app has claimed it. */
    int listen(List<NodeSpec> servers, PortSpace space, int port);

    /** Has the connections checked against the subnet's partitions. */
    void connect(Connections connections);

    /** Counts this many connections from each host towards the scenario's limits and its memory. */
    void reserve(long connectionsPerHost);

    /** Counts a real program on each host towards the scenario's limit. */
    void reservePrograms();

    /** Makes the path that a key gives absolute, starting from {@code folder} or else from the scenario's. It reads no file. */
    String locate(String key, Optional<String> folder, String path);

    /** Loads a user's class, and binds its settings. */
    Function<AppContext, App> load(UserAppSpec app);
}
