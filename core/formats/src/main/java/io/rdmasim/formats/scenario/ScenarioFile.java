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
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A scenario as it was read: the model's part, what is expected of it, and its text.
 *
 * @param classes where its own apps came from; null if it has only built-in ones
 */
public record ScenarioFile(
        Scenario scenario,
        List<Expectation> expectations,
        Selectors selectors,
        List<String> warnings,
        ScenarioText text,
        @Nullable AppClasses classes) {
    private static final int VERSION = 1;

    /** {@code overrides} are PATH=VALUE, applied in order. A topology file is found relative to the scenario. */
    public static ScenarioFile load(Path file, List<String> overrides, AppClasses classes) {
        Setting root = Yaml.parse(TextFiles.read(file), file.toString());
        for (String override : overrides) {
            root = Overrides.apply(root, override);
        }
        return read(root, filesBeside(file), classes);
    }

    /** Knows only the built-in apps. */
    public static ScenarioFile load(Path file, List<String> overrides) {
        return load(file, overrides, AppClasses.NOT_NEEDED);
    }

    /** Text from a program. A topology file is found from the working directory. */
    public static ScenarioFile parse(String yaml, String defaultDuration, AppClasses classes) {
        Setting root = Yaml.parse(yaml, "scenario");
        return read(
                root.entries().containsKey("duration") ? root : Overrides.apply(root, "duration=" + defaultDuration),
                filesBeside(Path.of("scenario")),
                classes);
    }

    /** Reads no file, and knows only the built-in apps. */
    public static ScenarioFile of(ScenarioText text) {
        return of(text, AppClasses.NOT_NEEDED);
    }

    /** Reads no file. */
    public static ScenarioFile of(ScenarioText text, AppClasses classes) {
        return read(
                Yaml.parse(text.yaml(), ScenarioText.SCENARIO_FILE),
                reference -> {
                    if (text.topology() == null) {
                        throw reference.error("no topology file came with the scenario");
                    }
                    return new TopologyFile(ScenarioText.TOPOLOGY_FILE, text.topology());
                },
                classes);
    }

    /** One more fault, whose {@code at} counts from {@code now}. */
    public Fault fault(String yaml, long now) {
        return new FaultReader(
                        scenario.topology(), selectors, new Advice(scenario.fabric()), scenario.duration(), false)
                .read(Yaml.parse(yaml, "fault"), now);
    }

    private static Function<Setting, TopologyFile> filesBeside(Path file) {
        return reference -> {
            try {
                Path topology = file.resolveSibling(reference.text());
                return new TopologyFile(topology.toString(), TextFiles.read(topology));
            } catch (BadInputException | InvalidPathException e) {
                throw reference.error(e.getMessage() + " (give a file, or star:N, fat-tree:K or leaf-spine:...)");
            }
        };
    }

    private record TopologyFile(String name, String text) {}

    private static ScenarioFile read(Setting root, Function<Setting, TopologyFile> files, AppClasses classes) {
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
        FabricReader.warnOfUnusedKeys(fabric, top.orEmpty("sm"), advice);
        CustomApps custom = new CustomApps(classes, selectors, advice);
        Scenario scenario =
                scenario(top, links, fabric.choice("start", "up", "cold").equals("cold"), selectors, advice, custom);
        List<Expectation> expectations = ExpectationReader.read(top.orEmpty("expect"), scenario);

        return new ScenarioFile(
                scenario,
                expectations,
                selectors,
                advice.warnings(),
                resolved(root, scenario, file),
                custom.isUsed() ? classes : null);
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

    private static Scenario scenario(
            Section top, Fabric fabric, boolean cold, Selectors selectors, Advice advice, CustomApps custom) {
        long seed = top.find("seed")
                .map(value -> value.integer(Long.MIN_VALUE, Long.MAX_VALUE))
                .orElse(1L);
        long duration = top.require("duration").positiveTime();
        AppReader apps = new AppReader(fabric, selectors, advice, seed, duration, custom);
        FaultReader faults = new FaultReader(
                fabric.topology(), selectors, advice, duration, Overrides.made(top.require("duration")));
        return new Scenario(
                seed,
                duration,
                fabric,
                cold,
                fabric.roce() == null ? FabricReader.sm(top.orEmpty("sm"), fabric, selectors, advice) : null,
                FabricReader.machines(top.orEmpty("machines"), fabric, selectors),
                top.orEmpty("apps").list().stream().map(apps::read).toList(),
                top.orEmpty("faults").list().stream()
                        .map(item -> faults.read(item, 0))
                        .toList());
    }
}
