package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.scenario.program.Program;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Everything that decides a run's result.
 *
 * @param cold whether the subnet manager has to bring the fabric up, or finds it configured
 * @param managers none on RoCE, or if the manager is another program
 * @param machines by node
 * @param launcher starts its real programs; one that has been read from a file refuses to
 */
public record Scenario(
        long seed,
        long duration,
        Fabric fabric,
        boolean cold,
        List<SmSettings> managers,
        IntFunction<Machine> machines,
        List<Deployment> apps,
        List<Fault> faults,
        Launcher launcher) {
    /** Goes up with any change that can alter a digest. Processes and records of another version cannot be mixed. */
    public static final int MODEL_VERSION = 6;

    public Topology topology() {
        return fabric.topology();
    }

    public Scenario with(List<Fault> otherFaults) {
        return new Scenario(seed, duration, fabric, cold, managers, machines, apps, otherFaults, launcher);
    }

    public Scenario with(Launcher granted) {
        return new Scenario(seed, duration, fabric, cold, managers, machines, apps, faults, granted);
    }

    public Scenario withApps(List<Deployment> otherApps) {
        return new Scenario(seed, duration, fabric, cold, managers, machines, otherApps, faults, launcher);
    }

    /** Every real program that a run could start, including those that a fault's {@code set} brings in. */
    public List<Program> realPrograms() {
        return allDeployments().flatMap(Deployment::realPrograms).toList();
    }

    public boolean runsManager(int node) {
        return managers.stream().anyMatch(manager -> manager.node() == node);
    }

    /** Whether an app may use the management network, at the start or after a restart has changed it. */
    public boolean usesManagementNetwork() {
        return allDeployments().anyMatch(Deployment::usesManagementNetwork);
    }

    public boolean hasExternalManager() {
        return fabric.roce() == null && managers.isEmpty();
    }

    /** The apps as they start, and as any fault's {@code set} changes them. */
    private Stream<Deployment> allDeployments() {
        return Stream.concat(apps.stream(), faults.stream().flatMap(fault -> fault.changes().apps().values().stream()));
    }
}
