package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.app.ClientSpec;
import java.util.HashMap;
import java.util.Map;

/** How large a scenario is, as far as can be told before it runs. */
public final class Footprint {
    static final long MAX_CONNECTIONS = 50_000_000;

    // A little below what was measured, so that no scenario is refused that could run.
    private static final long CONNECTION_BYTES = 3000;
    private static final long HOST_BYTES = 4000;
    private static final long PORT_BYTES = 700;

    private final Topology topology;

    /** By the app's path, as an app may be read more than once. */
    private final Map<String, Long> connections = new HashMap<>();

    Footprint(Topology topology) {
        this.topology = topology;
    }

    /** The heap that a run in one process needs at the least. */
    public long leastBytes() {
        long tables = (long) topology.switches().size() * topology.lidsNeeded();
        return CONNECTION_BYTES * connections()
                + HOST_BYTES * topology.hosts().size()
                + 2 * PORT_BYTES * topology.cables().size()
                + tables;
    }

    /** Those of the built-in clients and NVMe-oF hosts. */
    public long connections() {
        return connections.values().stream().mapToLong(count -> count).sum();
    }

    /** Refuses more than the limits. */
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
