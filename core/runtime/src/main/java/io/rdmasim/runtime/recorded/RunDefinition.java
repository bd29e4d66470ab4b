package io.rdmasim.runtime.recorded;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.run.ModelVersions;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.proto.ClasspathEntry;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The definition of a run, as stored in its control topic. */
public record RunDefinition(
        ScenarioFile file, ShardMap map, Detail detail, double pace, List<FileChecksum> programFiles) {
    /** The version of the format of a run's topics. */
    public static final int FORMAT = 1;

    /**
     * Refuses a topology without switches or with cables between hosts. A host can be replayed from the topics only if
     * all its traffic goes through them.
     */
    public static void requireDivisible(Topology topology) {
        boolean direct = topology.cables().stream()
                .anyMatch(cable -> !topology.node(cable.a().node()).isSwitch()
                        && !topology.node(cable.b().node()).isSwitch());
        if (direct || topology.switches().isEmpty()) {
            throw new BadInputException(
                    "fabric.topology", "over Kafka every host must be cabled to a switch; run this one in one process");
        }
    }

    public RunSpec toSpec() {
        List<Topology.NodeSpec> nodes = file.scenario().topology().nodes();
        RunSpec.Builder spec = RunSpec.newBuilder()
                .setFormat(FORMAT)
                .setModelVersion(Scenario.MODEL_VERSION)
                .setScenario(file.text().yaml())
                .setPace(pace);
        if (file.text().topology() != null) {
            spec.setTopology(file.text().topology());
        }
        if (file.text().tables() != null) {
            spec.setTables(file.text().tables());
        }
        if (file.classes() != null) {
            file.classes()
                    .fingerprints()
                    .forEach((fingerprint, name) -> spec.addClasspath(
                            ClasspathEntry.newBuilder().setName(name).setFingerprint(fingerprint)));
        }
        nodes.forEach(node -> spec.addNodes(node.name()).addShardOf(map.shardOf(node.id())));
        programFiles.forEach(named -> spec.addProgramFiles(named.encode()));
        detail.captured().stream().forEach(spec::addCapturedNodes);
        detail.traced().stream().forEach(spec::addTracedNodes);
        return spec.build();
    }

    /** Reads a definition for inspection, whichever model version ran it. */
    static RunDefinition toRead(RunSpec spec) {
        return of(spec, text -> ScenarioFile.recorded(text, spec.getModelVersion()));
    }

    /**
     * Reads a definition for execution. It refuses a run of another model version or with other app classes, which this
     * process could not reproduce. {@code classes} is called only if the run has its own apps.
     */
    public static RunDefinition toExecute(RunSpec spec, Supplier<AppClasses> classes) {
        ModelVersions.mismatch(spec.getModelVersion()).ifPresent(mismatch -> {
            throw new InfrastructureException(mismatch);
        });
        Map<String, String> wanted = new LinkedHashMap<>();
        spec.getClasspathList().forEach(entry -> wanted.put(entry.getFingerprint(), entry.getName()));
        AppClasses own =
                wanted.isEmpty() ? AppClasses.NOT_NEEDED : classes.get().matching(wanted);
        return of(spec, text -> ScenarioFile.of(text, own));
    }

    private static RunDefinition of(RunSpec spec, Function<ScenarioText, ScenarioFile> reader) {
        if (spec.getFormat() != FORMAT) {
            throw new InfrastructureException(
                    "the run has format %s, but this release reads %s".formatted(spec.getFormat(), FORMAT));
        }
        BitSet traced = new BitSet();
        BitSet captured = new BitSet();
        spec.getTracedNodesList().forEach(traced::set);
        spec.getCapturedNodesList().forEach(captured::set);
        return new RunDefinition(
                reader.apply(new ScenarioText(
                        spec.getScenario(),
                        spec.hasTopology() ? spec.getTopology() : null,
                        spec.hasTables() ? spec.getTables() : null)),
                new ShardMap(
                        spec.getShardOfList().stream().mapToInt(shard -> shard).toArray()),
                new Detail(traced, captured),
                spec.getPace(),
                spec.getProgramFilesList().stream().map(FileChecksum::decode).toList());
    }
}
