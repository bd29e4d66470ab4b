package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.CablingCheck;
import io.rdmasim.formats.binding.Property;
import io.rdmasim.formats.binding.Shape;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.EcnThresholds;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.ScenarioSpec.FabricSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the topology that {@code fabric} names. */
final class FabricResolver {
    private final FabricSpec spec;
    private final Setting written;
    private final List<String> warnings = new ArrayList<>();
    private final Attachments.@Nullable File attachment;

    FabricResolver(FabricSpec spec, Setting written, Attachments files) {
        this.spec = spec;
        this.written = written;
        attachment = TopologySpec.isFormula(spec.topology())
                ? null
                : files.find(written.get("topology"), ScenarioText.TOPOLOGY_FILE);
    }

    /** Returns the topology file, or null if the topology is a formula. */
    Attachments.@Nullable File attachment() {
        return attachment;
    }

    /** Returns the warnings about the topology file. */
    List<String> warnings() {
        return warnings;
    }

    Fabric resolve() {
        Setting reference = written.get("topology");
        boolean joined = spec.adapters().equals(Optional.of(ScenarioSpec.Adapters.JOINED));
        TopologyFile file = attachment == null
                ? TopologyFile.of(reference.parse(TopologySpec::generate))
                : attachment.read(
                        reference,
                        (content, name) ->
                                TopologyFile.read(content, name, new TopologyFile.Options(spec.switches(), joined)));
        if (!joined && spec.adapters().isPresent() && file.topology().hasJoinedAdapters()) {
            throw written.get("adapters")
                    .error(
                            attachment == null
                                    ? "the adapters of a rails topology are always joined"
                                    : "the file itself joins its adapters into machines");
        }
        Topology topology =
                joined ? written.get("adapters").parse(unused -> file.joined()).topology() : file.topology();
        if (attachment != null) {
            warnOfFile(file, topology, attachment.name());
        } else if (!spec.switches().isEmpty()) {
            warnings.add(written.get("switches").warning("has no effect on a formula"));
        }
        EcnThresholds ecn = spec.links().roce().marking();
        if (ecn != null && ecn.min() > ecn.max()) {
            throw written.get("ecn")
                    .error("'min' is %s bytes, which is above the %s of 'max'".formatted(ecn.min(), ecn.max()));
        }
        return new Fabric(topology, spec.links());
    }

    /** Warns of what was assumed, unless a key of the scenario settles it, and of what the file says but a run cannot follow. */
    private void warnOfFile(TopologyFile file, Topology topology, String name) {
        warnings.addAll(file.warnings());
        file.assumptions().stream()
                .filter(assumption -> !written.has(assumption.key()))
                .forEach(assumption -> warnings.add(name + ": " + assumption.text()));
        if (!spec.links().keepsLatenciesOfFile() && topology.cables().stream().anyMatch(cable -> cable.latency() > 0)) {
            warnings.add(written.get("timing").warning("replaces the latencies that " + name + " gives"));
        }
        long parts = new CablingCheck(topology)
                .parts().stream()
                        .filter(part -> part.stream().anyMatch(node -> !node.isSwitch()))
                        .count();
        if (parts > 1) {
            warnings.add("%s: the hosts are in %s parts that cannot reach each other%s; 'rdmasim topo' lists them"
                    .formatted(
                            name,
                            parts,
                            spec.links().linkLayer() == FabricSettings.LinkLayer.ROCE || topology.hasJoinedAdapters()
                                    ? ""
                                    : ", and each needs a manager in 'sm'"));
        }
    }

    /**
     * Warns of keys that belong to the other link layer. They are no error, so that {@code --set} can move a scenario
     * from one link layer to the other.
     */
    void warnOfUnusedKeys(Setting sm, Resolution resolution) {
        Advice advice = resolution.advice();
        if (resolution.fabric().roce() == null) {
            List<String> shared = Shape.of(FabricSettings.class).members().stream()
                    .filter(Property.class::isInstance)
                    .map(member -> ((Property) member).key())
                    .toList();
            for (String key : Shape.of(RoceSettings.class).keys()) {
                if (written.has(key) && !shared.contains(key)) {
                    advice.warn(written.get(key), "has no effect on InfiniBand");
                    resolution.binder().ignore(written.get(key));
                }
            }
            return;
        }
        if (spec.links().roce().flowControl() == RoceSettings.FlowControl.NONE) {
            Stream.of("lossless_priorities", "pfc_watchdog")
                    .filter(written::has)
                    .forEach(key -> advice.warn(written.get(key), "has no effect with 'flow_control: none'"));
        }
        if (written.has("virtual_lanes")) {
            advice.warn(written.get("virtual_lanes"), "has no effect on RoCE");
        }
        if (!sm.items().isEmpty()) {
            advice.warn(sm, "has no effect on RoCE, which has no subnet manager");
            resolution.binder().ignore(sm);
        }
        if (spec.start() == ScenarioSpec.Start.COLD) {
            advice.warn(written.get("start"), "has no effect on RoCE, which is up from the start");
        }
    }
}
