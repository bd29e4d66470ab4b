package io.rdmasim.bus;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.BitSet;
import java.util.List;

/** What a run's topics say is to be run. */
public record RunDefinition(ScenarioFile file, ShardMap map, Detail detail, double pace) {
    private static final int FORMAT = 1;

    RunSpec toSpec() {
        List<Topology.NodeSpec> nodes = file.scenario().topology().nodes();
        RunSpec.Builder spec = RunSpec.newBuilder()
                .setFormat(FORMAT)
                .setModelVersion(Scenario.MODEL_VERSION)
                .setScenario(file.text().yaml())
                .setPace(pace);
        if (file.text().topology() != null) {
            spec.setTopology(file.text().topology());
        }
        nodes.forEach(node -> spec.addNodes(node.name()).addShardOf(map.shardOf(node.id())));
        detail.captured().stream().forEach(spec::addCapturedNodes);
        return spec.build();
    }

    /** Refuses a run of another model version, which this one could not repeat. */
    static RunDefinition of(RunSpec spec) {
        if (spec.getFormat() != FORMAT || spec.getModelVersion() != Scenario.MODEL_VERSION) {
            throw new InfrastructureException(
                    "the run has format %s and model version %s, but this release has %s and %s"
                            .formatted(spec.getFormat(), spec.getModelVersion(), FORMAT, Scenario.MODEL_VERSION));
        }
        BitSet captured = new BitSet();
        spec.getCapturedNodesList().forEach(captured::set);
        return new RunDefinition(
                ScenarioFile.of(new ScenarioText(spec.getScenario(), spec.hasTopology() ? spec.getTopology() : null)),
                new ShardMap(
                        spec.getShardOfList().stream().mapToInt(shard -> shard).toArray()),
                new Detail(false, captured),
                spec.getPace());
    }
}
