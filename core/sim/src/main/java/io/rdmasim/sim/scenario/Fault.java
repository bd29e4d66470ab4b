package io.rdmasim.sim.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.Rolling;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.List;
import java.util.NavigableMap;

/**
 * A fault of the scenario, with its targets resolved.
 *
 * @param length how long each repetition lasts; {@link Time#NEVER} for the rest of the run
 * @param pick how many of the targets each repetition hits
 */
public record Fault(
        FaultKind kind,
        long at,
        long length,
        long every,
        int times,
        List<Target> targets,
        int pick,
        Rolling rolling,
        Changes changes) {
    /**
     * A switch or adapters of one machine, and those of their cabled ports that the fault acts on.
     *
     * @param ifMaster it is spared unless the subnet manager on its first node is a master when the fault begins
     */
    public record Target(List<Integer> nodes, List<Topology.PortRef> ports, boolean ifMaster) {
        public int node() {
            return nodes.get(0);
        }
    }

    /**
     * The settings with which the software on the targets starts again.
     *
     * @param apps by their place in the scenario
     */
    public record Changes(NavigableMap<Integer, Deployment> apps, List<SmSettings> managers) {}
}
