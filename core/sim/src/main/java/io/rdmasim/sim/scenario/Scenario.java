package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides a run's result.
 *
 * @param cold whether the subnet manager has to bring the fabric up, or finds it configured
 * @param sm null on RoCE
 * @param machines by node
 */
public record Scenario(
        long seed,
        long duration,
        Fabric fabric,
        boolean cold,
        @Nullable SmSettings sm,
        IntFunction<Machine> machines,
        List<Deployment> apps,
        List<Fault> faults) {
    /** Goes up with any change that can alter a digest. Processes and records of another version cannot be mixed. */
    public static final int MODEL_VERSION = 2;

    public Topology topology() {
        return fabric.topology();
    }

    public boolean runsManager(int node) {
        return sm != null && sm.host() == node;
    }
}
