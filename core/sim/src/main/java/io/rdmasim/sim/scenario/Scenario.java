package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Everything that decides a run's result.
 *
 * @param cold whether the subnet manager has to bring the fabric up, or finds it configured
 * @param costs by node
 */
public record Scenario(
        long seed,
        long duration,
        Fabric fabric,
        boolean cold,
        SmSettings sm,
        IntFunction<Costs> costs,
        List<Deployment> apps,
        List<Fault> faults) {
    /** Goes up with any change that can alter a digest. Processes and records of another version cannot be mixed. */
    public static final int MODEL_VERSION = 1;

    public Topology topology() {
        return fabric.topology();
    }
}
