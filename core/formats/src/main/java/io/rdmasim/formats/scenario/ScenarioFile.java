package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.topology.IbnetdiscoverReader;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Scenario;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A scenario as it was read: the model's part, what is expected of it, and its text. */
public record ScenarioFile(
        Scenario scenario,
        List<Expectation> expectations,
        Selectors selectors,
        List<String> warnings,
        ScenarioText text) {
    private static final int VERSION = 1;

    /** {@code overrides} are PATH=VALUE, applied in order. A topology file is found relative to the scenario. */
    public static ScenarioFile load(Path file, List<String> overrides) {
        Setting root = Yaml.parse(TextFiles.read(file), file.toString());
        for (String override : overrides) {
            root = Overrides.apply(root, override);
        }
        return read(root, reference -> {
            try {
                Path topology = file.resolveSibling(reference.text());
                return new TopologyFile(topology.toString(), TextFiles.read(topology));
            } catch (BadInputException | InvalidPathException e) {
                throw reference.error(e.getMessage() + " (give a file, or star:N, fat-tree:K or leaf-spine:...)");
            }
        });
    }

    /** Reads no file. */
    public static ScenarioFile of(ScenarioText text) {
        return read(Yaml.parse(text.yaml(), ScenarioText.SCENARIO_FILE), reference -> {
            if (text.topology() == null) {
                throw reference.error("no topology file came with the scenario");
            }
            return new TopologyFile(ScenarioText.TOPOLOGY_FILE, text.topology());
        });
    }

    private record TopologyFile(String name, String text) {}

    private static ScenarioFile read(Setting root, Function<Setting, TopologyFile> files) {
        Setting version = root.entries().get("version");
        if (version != null && version.integer(0, Integer.MAX_VALUE) != VERSION) {
            throw version.error("this release reads scenarios of version " + VERSION);
        }
        Section top = root.section(
                "version", "seed", "duration", "fabric", "sm", "groups", "machines", "apps", "faults", "expect");
        Section fabric = FabricReader.section(top.require("fabric"));
        Setting reference = fabric.require("topology");
        TopologyFile file = TopologySpec.isFormula(reference.text()) ? null : files.apply(reference);
        Topology topology =
                file == null ? reference.parse(TopologySpec::generate) : IbnetdiscoverReader.read(file.text, file.name);
        Selectors selectors = new Selectors(topology, top.orEmpty("groups").entries());
        if (selectors.ordinaryHosts().isEmpty()) {
            throw reference.error("has no host");
        }
        Fabric links = FabricReader.fabric(fabric, topology);
        Advice advice = new Advice(links);
        Scenario scenario =
                scenario(top, links, fabric.choice("start", "up", "cold").equals("cold"), selectors, advice);
        List<Expectation> expectations = ExpectationReader.read(top.orEmpty("expect"), scenario);

        return new ScenarioFile(scenario, expectations, selectors, advice.warnings(), resolved(root, scenario, file));
    }

    private static ScenarioText resolved(Setting root, Scenario scenario, @Nullable TopologyFile file) {
        Setting resolved = Overrides.apply(Overrides.apply(root, "version=" + VERSION), "seed=" + scenario.seed());
        for (int index = 0; index < scenario.faults().size(); index++) {
            if (scenario.faults().get(index).times() == 0) {
                resolved = Overrides.apply(resolved, "faults." + index + ".times=0");
            }
        }
        if (file != null) {
            resolved = Overrides.apply(resolved, "fabric.topology=" + ScenarioText.TOPOLOGY_FILE);
        }
        return new ScenarioText(Yaml.write(resolved), file == null ? null : file.text);
    }

    private static Scenario scenario(Section top, Fabric fabric, boolean cold, Selectors selectors, Advice advice) {
        long seed = top.find("seed")
                .map(value -> value.integer(Long.MIN_VALUE, Long.MAX_VALUE))
                .orElse(1L);
        long duration = top.require("duration").positiveTime();
        AppReader apps = new AppReader(selectors, advice, seed, duration);
        FaultReader faults = new FaultReader(fabric.topology(), selectors, advice, top.require("duration"));
        return new Scenario(
                seed,
                duration,
                fabric,
                cold,
                FabricReader.sm(top.orEmpty("sm"), fabric, selectors, advice),
                FabricReader.machines(top.orEmpty("machines"), fabric.topology(), selectors),
                top.orEmpty("apps").list().stream().map(apps::read).toList(),
                top.orEmpty("faults").list().stream().map(faults::read).toList());
    }
}
