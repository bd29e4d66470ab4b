package io.rdmasim.formats.scenario;

import io.rdmasim.api.Sockets;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads whom a built-in app connects to, and keeps two apps from listening on one port. */
final class Peers {

    /** Each has its own ports. */
    enum Space {
        RDMA_CM,
        BY_HAND,
        SDP,
        TCP;

        static Space of(QpOptions qp) {
            return qp.manual() == null ? RDMA_CM : BY_HAND;
        }

        static Space of(Sockets.Protocol protocol) {
            return protocol == Sockets.Protocol.SDP ? SDP : RDMA_CM;
        }
    }

    private record Listener(int host, Space space, int port) {}

    private final AppAdapters adapters;
    private final long seed;
    private final Footprint footprint;
    private final Map<Listener, String> listeners = new HashMap<>();

    Peers(AppAdapters adapters, long seed, Footprint footprint) {
        this.footprint = footprint;
        this.adapters = adapters;
        this.seed = seed;
    }

    /** Each of the hosts is to make this many connections. */
    void connect(Section app, List<NodeSpec> hosts, long each) {
        footprint.add(app, hosts.size(), each);
    }

    /** The adapter that the app uses on each of its machines. In a user's app, a key {@code adapter} is the app's own. */
    List<NodeSpec> hosts(Section app, boolean builtIn) {
        Setting unused = app.require("hosts");
        return adapters.of(builtIn ? app.whole() : app.whole().without("adapter"));
    }

    List<NodeSpec> to(Section app) {
        Setting unused = app.require("to");
        return adapters.serversOf(app.whole());
    }

    /** For an app of pairs. */
    List<NodeSpec> servers(Section app, String name, List<NodeSpec> hosts) {
        app.choice("pattern", "permutation");
        if (app.find("to").isPresent() == app.find("pattern").isPresent()) {
            throw app.whole().error("give either 'to' or 'pattern: permutation'");
        }
        if (app.find("pattern").isPresent() && hosts.size() < 2) {
            throw app.require("hosts").error("a permutation needs two hosts or more");
        }
        return app.find("to").isPresent() ? to(app) : Placements.permutation(hosts, seed, name);
    }

    int listeningPort(Section app, String name, List<NodeSpec> hosts, int fallback, Space space) {
        int port = app.integer("port", 1, 0xffff, fallback);
        for (NodeSpec host : hosts) {
            String other = listeners.put(new Listener(host.id(), space, port), name);
            if (other != null) {
                throw app.orEmpty("port")
                        .error("the app '%s' already listens on port %s of %s".formatted(other, port, host.name()));
            }
        }
        return port;
    }
}
