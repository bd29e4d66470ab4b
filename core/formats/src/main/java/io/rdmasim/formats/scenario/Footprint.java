package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.app.ClientSpec;
import java.util.HashMap;
import java.util.Map;

/** How large a scenario is, as far as can be told before it runs. */
public final class Footprint {
    static final long MAX_CONNECTIONS = 50_000_000;

    // The heap that one connection needs. It is a little below the measured size, so that no scenario is refused that
    // could run.
    private static final long CONNECTION_BYTES = 2400;
    private static final long HOST_BYTES = 4000;
    private static final long PORT_BYTES = 700;

    private final Topology topology;

    /** The connections by the app's path, so that an app which is read twice counts once. */
    private final Map<String, Long> connections = new HashMap<>();

    Footprint(Topology topology) {
        this.topology = topology;
    }

    /** Returns the least heap that a run in one process needs. */
    public long leastBytes() {
        long tables = (long) topology.switches().size() * topology.lidsNeeded();
        return CONNECTION_BYTES * connections()
                + HOST_BYTES * topology.hosts().size()
                + 2 * PORT_BYTES * topology.cables().size()
                + tables;
    }

    /** Returns the number of connections that the built-in clients and NVMe-oF hosts make. */
    public long connections() {
        return connections.values().stream().mapToLong(count -> count).sum();
    }

    /** Adds an app's connections, and refuses the app if that exceeds a limit. */
    void add(Setting app, int hosts, long connectionsEach) {
        if (connectionsEach > ClientSpec.MAX_CONNECTIONS_PER_HOST) {
            throw app.error("%s connections from each host are more than the limit of %s, which its ephemeral ports set"
                    .formatted(connectionsEach, ClientSpec.MAX_CONNECTIONS_PER_HOST));
        }
        connections.merge(app.path(), hosts * connectionsEach, Math::max);
        if (connections() > MAX_CONNECTIONS) {
            throw app.error("makes %s connections in all, and the limit is %s; lower 'connections' or 'fanout'"
                    .formatted(connections(), MAX_CONNECTIONS));
        }
    }
}
