package io.rdmasim.sim.subnet;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.SmInfo;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * How one subnet manager runs.
 *
 * @param node a host or a switch
 * @param priority 0 to 15; of equals, the lowest port GUID is master
 */
public record SmSettings(int node, int priority, Routing routing, PortPolicy ports, Timers timers) {
    /**
     * Its intervals, limits and costs.
     *
     * @param sweepInterval between light sweeps; 0 for none
     * @param smpTime what the manager takes over each SMP and its answer
     * @param routeTime what it takes to compute the route from one switch to one LID
     * @param pollRetries how many polls in a row a standby lets go unanswered
     * @param queryTime what the administrator takes over each query
     * @param maxQueueTime it drops queries while they wait longer than this; 0 for never
     */
    public record Timers(
            long sweepInterval,
            long smpTimeout,
            int smpRetries,
            int smpsInFlight,
            long smpTime,
            long routeTime,
            long pollInterval,
            int pollRetries,
            long queryTime,
            long maxQueueTime) {}

    /** The one that wins an election of all. */
    public static SmSettings highest(List<SmSettings> managers, Topology topology) {
        return Collections.min(
                managers,
                Comparator.comparing(
                        manager -> new SmInfo(
                                topology.portGuid(topology.defaultPort(manager.node)),
                                0,
                                manager.priority,
                                SmInfo.State.STANDBY),
                        SmInfo.RANK));
    }
}
