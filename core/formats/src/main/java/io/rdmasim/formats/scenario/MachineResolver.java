package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.scenario.ScenarioSpec.MachineSpec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Gives each host its settings. A later entry of {@code machines} adds to an earlier one for the same host. */
final class MachineResolver {
    private final Resolution resolution;
    private final Machine[] byNode;

    private MachineResolver(Resolution resolution) {
        this.resolution = resolution;
        byNode = new Machine[resolution.topology().nodes().size()];
        Arrays.fill(byNode, bind(Setting.of("defaults", "machines", "")));
    }

    static IntFunction<Machine> resolve(List<MachineSpec> entries, Resolution resolution) {
        MachineResolver machines = new MachineResolver(resolution);
        entries.forEach(entry -> resolution.problems().check(() -> machines.add(entry)));
        Machine[] byNode = machines.byNode;
        return node -> byNode[node];
    }

    private void add(MachineSpec entry) {
        RoceSettings roce = resolution.fabric().roce();
        WrittenAt source = resolution.source(entry);
        if (entry.machine().ipoib() != null && roce != null) {
            throw source.error("ipoib", IpoibSettings.NEEDS_INFINIBAND);
        }
        if (entry.machine().quirks().has(Quirk.ADAPTIVE_RETRANSMISSION) && roce == null) {
            source.warn("quirks.adaptive_retransmission", "has no effect on InfiniBand");
        }
        if (source.gives("dcqcn") && (roce == null || roce.marking() == null)) {
            source.warn("dcqcn", "has no effect without fabric.ecn on RoCE");
        }
        Setting added = resolution.origin(entry).without("hosts");
        // Hosts with equal settings share one object.
        Map<Machine, Machine> changed = new HashMap<>();
        for (NodeSpec host : entry.hosts().map(resolution::hosts).orElseGet(resolution.selectors()::ordinaryHosts)) {
            byNode[host.id()] = changed.computeIfAbsent(
                    byNode[host.id()], before -> bind(resolution.origin(before).overlaidWith(added)));
        }
    }

    /** A machine has no required key, so this cannot fail. */
    private Machine bind(Setting keys) {
        return resolution.binder().bind(Machine.class, keys).orElseThrow();
    }
}
