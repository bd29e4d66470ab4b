package io.rdmasim.sim.subnet;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.wire.SmInfo;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The settings of one subnet manager.
 *
 * @param node the host or switch that it runs on
 * @param priority from 0 to 15; at equal priority, the lowest port GUID becomes master
 */
public record SmSettings(int node, int priority, Routing routing, PortPolicy ports, Timers timers) {
    /** A manager's intervals, limits and costs. The two costs of a sweep are fitted to the CPU time of OpenSM 3.3.23. */
    public record Timers(
            @Key(fallback = "10s", unit = Unit.TIME, doc = "The time between light sweeps. With `0` there are none.")
            long sweepInterval,

            @Key(
                    fallback = "200ms",
                    unit = Unit.TIME,
                    min = 1,
                    doc = "How long the manager waits for the answer to an SMP.")
            long smpTimeout,

            @Key(fallback = "3", min = 0, max = 100, doc = "How often an unanswered SMP is sent again.")
            int smpRetries,

            @Key(
                    fallback = "4",
                    min = 1,
                    max = 65_536,
                    doc = "How many SMPs may await their answers. When host links take 100 \u00b5s or more the default"
                            + " is `1024`, so that they do not starve a sweep.")
            int smpsInFlight,

            @Key(
                    fallback = "40us",
                    unit = Unit.TIME,
                    doc = "The time that the manager spends on each SMP and its answer; see [the cost of a"
                            + " sweep](subnet.md#the-cost-of-a-sweep).")
            long smpTime,

            @Key(
                    fallback = "800ns",
                    unit = Unit.TIME,
                    doc = "The time that the manager takes to compute the route from one switch to one LID.")
            long routeTime,

            @Key(fallback = "10s", unit = Unit.TIME, min = 1, doc = "The time between a standby's polls of the master.")
            long pollInterval,

            @Key(
                    fallback = "4",
                    min = 1,
                    max = 1000,
                    doc = "A standby takes over when this many polls in a row go unanswered.")
            int pollRetries,

            @Key(fallback = "10us", unit = Unit.TIME, doc = "The time that the administrator spends on each request.")
            long queryTime,

            @Key(
                    fallback = "10s",
                    unit = Unit.TIME,
                    doc = "The administrator drops queries while they wait longer than this. With `0` it never does.")
            long maxQueueTime) {}

    /** Returns the manager that would win an election among all of these. */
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
