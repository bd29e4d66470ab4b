package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.topology.IbnetdiscoverReader;
import io.rdmasim.formats.topology.TablesReader;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.yaml.BadSetting;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.subnet.SmSettings;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scenario as it was read: the model's part, what is expected of it, and its text. */
public final class ScenarioFile {
    private static final int VERSION = 1;

    /** A file that the scenario names. */
    private record Attachment(String name, String text) {
        <T> T read(Setting reference, BiFunction<String, String, T> reader) {
            try {
                return reader.apply(text, name);
            } catch (BadInputException e) {
                throw BadSetting.behind(reference, e);
            }
        }
    }

    /** Finds one by the setting that names it, and by the name that it has in a run's folder. */
    private interface Attachments {
        Attachment find(Setting reference, String keptAs);
    }

    private final Selectors selectors;
    private final Advice advice;
    private final Footprint footprint;
    private final Scenario scenario;
    private final FaultReader faults;
    private final List<Expectation> expectations;
    private final ScenarioText text;
    private final @Nullable AppClasses classes;
    private final AppClasses available;
    private final List<String> attachments;
    private final List<String> topologyWarnings = new ArrayList<>();
    private final boolean isOutline;

    /** {@code overrides} are PATH=VALUE, applied in order. Other files are found relative to the scenario. */
    public static ScenarioFile load(Path file, List<String> overrides, AppClasses classes) {
        return proofread(TextFiles.read(file), file.toString(), overrides, filesBeside(file), classes);
    }

    /** Knows only the built-in apps. */
    public static ScenarioFile load(Path file, List<String> overrides) {
        return load(file, overrides, AppClasses.NOT_NEEDED);
    }

    /** Text from a program. Files are found from the working directory. */
    public static ScenarioFile parse(String yaml, String defaultDuration, AppClasses classes) {
        boolean timed = Yaml.parse(yaml, "scenario").has("duration");
        return proofread(
                yaml,
                "scenario",
                timed ? List.of() : List.of("duration=" + defaultDuration),
                filesBeside(Path.of("scenario")),
                classes);
    }

    private static ScenarioFile proofread(
            String yaml, String name, List<String> overrides, Attachments files, AppClasses classes) {
        Map<Setting, Topology> topologies = new HashMap<>();
        return Proofreader.read(yaml, name, overrides, root -> new ScenarioFile(root, files, classes, topologies));
    }

    /** Reads no file, and knows only the built-in apps. */
    public static ScenarioFile of(ScenarioText text) {
        return of(text, AppClasses.NOT_NEEDED);
    }

    /** Reads no file. */
    public static ScenarioFile of(ScenarioText text, AppClasses classes) {
        return of(Yaml.parse(text.yaml(), ScenarioText.SCENARIO_FILE), text, classes);
    }

    /** The scenario of a stored run, for reading the record. That of another model is only an {@link Outline}. */
    public static ScenarioFile recorded(ScenarioText text, int modelVersion) {
        return modelVersion == Scenario.MODEL_VERSION ? of(text) : new ScenarioFile(text);
    }

    private static ScenarioFile of(Setting root, ScenarioText text, AppClasses classes) {
        return new ScenarioFile(
                root,
                (reference, keptAs) -> {
                    String kept = keptAs.equals(ScenarioText.TOPOLOGY_FILE) ? text.topology() : text.tables();
                    if (kept == null) {
                        throw reference.error("this file did not come with the scenario");
                    }
                    return new Attachment(keptAs, kept);
                },
                classes,
                new HashMap<>());
    }

    /** {@code topologies} keeps what has been built, for a scenario that is read again. */
    private ScenarioFile(Setting root, Attachments files, AppClasses appClasses, Map<Setting, Topology> topologies) {
        Setting version = root.entries().get("version");
        if (version != null && version.integer(0, Integer.MAX_VALUE) != VERSION) {
            throw version.error("this release reads scenarios of version " + VERSION);
        }
        Section top = top(root);
        Section section = FabricReader.section(top.require("fabric"));
        Setting reference = section.require("topology");
        Attachment dump =
                TopologySpec.isFormula(reference.text()) ? null : files.find(reference, ScenarioText.TOPOLOGY_FILE);
        Topology separate = topologies.computeIfAbsent(
                reference,
                unused -> dump == null
                        ? reference.parse(TopologySpec::generate)
                        : dump.read(
                                reference,
                                (content, name) -> IbnetdiscoverReader.read(content, name, topologyWarnings::add)));
        Topology topology = FabricReader.machines(section, separate);
        footprint = new Footprint(topology);
        selectors = new Selectors(topology, top.orEmpty("groups").entries());
        if (selectors.ordinaryHosts().isEmpty()) {
            throw reference.error("has no host");
        }
        Fabric fabric = FabricReader.fabric(section, topology);
        advice = new Advice(fabric);
        FabricReader.warnOfUnusedKeys(section, top.orEmpty("sm"), advice);

        Map<String, Attachment> tables = new HashMap<>();
        ManagerReader managerReader = new ManagerReader(fabric, selectors, advice, named -> {
            Attachment found =
                    tables.computeIfAbsent(named.path(), unused -> files.find(named, ScenarioText.TABLES_FILE));
            return found.read(named, (content, name) -> TablesReader.read(content, name, topology));
        });
        Function<Setting, List<SmSettings>> managersOf =
                whole -> fabric.roce() == null ? managerReader.read(top(whole).orEmpty("sm")) : List.of();
        List<SmSettings> managers = managersOf.apply(root);
        selectors.setFirstMaster(
                managers.isEmpty()
                        ? null
                        : topology.node(SmSettings.highest(managers, topology).node()));

        long seed = top.find("seed")
                .map(value -> value.integer(Long.MIN_VALUE, Long.MAX_VALUE))
                .orElse(1L);
        long duration = top.require("duration").positiveTime();
        CustomApps custom = new CustomApps(appClasses, selectors, advice);
        Function<Setting, List<Deployment>> appsOf = appReader(fabric, seed, duration, custom);
        boolean cold = section.choice("start", "up", "cold").equals("cold");
        Scenario faultless = new Scenario(
                seed,
                duration,
                fabric,
                cold,
                managers,
                MachineReader.read(top.orEmpty("machines"), fabric, selectors),
                appsOf.apply(root),
                List.of());
        faults = new FaultReader(
                faultless,
                selectors,
                advice,
                new ChangeReader(root, faultless, appsOf, managersOf),
                Overrides.made(top.require("duration")));
        scenario = faultless.with(faults.readAll(top.orEmpty("faults")));
        expectations = ExpectationReader.read(top.orEmpty("expect"), scenario);
        PartitionAdvice.check(scenario, top.orEmpty("apps").list(), expectations, selectors, advice);
        text = resolved(root, scenario, dump, tables);
        classes = custom.isUsed() ? appClasses : null;
        available = appClasses;
        attachments = Stream.concat(Stream.ofNullable(dump), tables.values().stream())
                .map(Attachment::name)
                .toList();
        isOutline = false;
    }

    /** Reads only the {@link Outline} and the expectations, and keeps the whole text. */
    private ScenarioFile(ScenarioText whole) {
        Setting root = Yaml.parse(whole.yaml(), ScenarioText.SCENARIO_FILE);
        ScenarioFile frame = of(Outline.frame(root), whole, AppClasses.NOT_NEEDED);
        selectors = frame.selectors;
        advice = frame.advice;
        footprint = frame.footprint;
        scenario = Outline.withApps(frame.scenario, root);
        faults = frame.faults;
        expectations = ExpectationReader.read(root.get("expect"), scenario);
        text = whole;
        classes = null;
        available = frame.available;
        attachments = frame.attachments;
        isOutline = true;
    }

    public Scenario scenario() {
        return scenario;
    }

    public List<Expectation> expectations() {
        return expectations;
    }

    public Selectors selectors() {
        return selectors;
    }

    public Footprint footprint() {
        return footprint;
    }

    public List<String> warnings() {
        return Stream.concat(topologyWarnings.stream(), advice.warnings().stream())
                .toList();
    }

    /** The topology and tables files that it names, by the paths under which they were found. */
    public List<String> attachments() {
        return attachments;
    }

    public ScenarioText text() {
        return text;
    }

    /** Where its own apps came from; null if it has only built-in ones. */
    public @Nullable AppClasses classes() {
        return classes;
    }

    /** Its text, as settings. */
    public Setting root() {
        return Yaml.parse(text.yaml(), ScenarioText.SCENARIO_FILE);
    }

    /** Another scenario, with the files and the classes of this one. */
    public ScenarioFile rewritten(Setting root) {
        return isOutline
                ? new ScenarioFile(new ScenarioText(Yaml.write(root), text.topology(), text.tables()))
                : of(root, text, available);
    }

    /** {@code overrides} are PATH=VALUE. */
    public ScenarioFile with(List<String> overrides) {
        Setting root = root();
        for (String override : overrides) {
            root = Overrides.apply(root, override);
        }
        return rewritten(root);
    }

    /** With these faults after its own. Each is YAML. */
    public ScenarioFile withFaults(List<String> added) {
        Setting root = root();
        return rewritten(root.with(
                "faults",
                Stream.concat(
                                root.get("faults").items().stream(),
                                added.stream().map(fault -> Yaml.parse(fault, "fault")))
                        .toList()));
    }

    /** Text from a stranger. It finds files only under {@code folder}, starting from {@code base}, and has only the built-in apps. */
    public static ScenarioFile confined(String yaml, String name, List<String> overrides, Path folder, Path base) {
        ScenarioFile file = proofread(
                yaml,
                name,
                overrides,
                (reference, keptAs) -> new Attachment(
                        reference.text(),
                        TextFiles.readUnder(folder, base, reference.text())
                                .orElseThrow(() -> reference.error("there is no such file in the scenario folder"))),
                AppClasses.NOT_NEEDED);
        if (file.classes != null) {
            throw Yaml.parse(yaml, name)
                    .get("apps")
                    .error("only built-in apps can be started over HTTP; use 'rdmasim run --kafka' for your own");
        }
        return file;
    }

    /** One more fault, whose {@code at} counts from {@code now}. */
    public Fault fault(String yaml, long now) {
        return faults.read(Yaml.parse(yaml, "fault"), now);
    }

    private static Section top(Setting root) {
        return root.section(
                "version", "seed", "duration", "fabric", "sm", "groups", "machines", "apps", "faults", "expect");
    }

    private Function<Setting, List<Deployment>> appReader(Fabric fabric, long seed, long duration, CustomApps custom) {
        return whole -> {
            List<Setting> apps = top(whole).orEmpty("apps").list();
            return apps.stream()
                    .map(new AppReader(
                            fabric,
                            advice,
                            new Peers(new AppAdapters(fabric.topology(), selectors, apps), seed, footprint),
                            duration,
                            custom,
                            apps)::read)
                    .toList();
        };
    }

    private static Attachments filesBeside(Path file) {
        return (reference, keptAs) -> {
            try {
                Path other = file.resolveSibling(reference.text());
                return new Attachment(other.toString(), TextFiles.read(other));
            } catch (BadInputException | InvalidPathException e) {
                throw reference.error(e.getMessage()
                        + (keptAs.equals(ScenarioText.TOPOLOGY_FILE)
                                ? " (give a file, or a formula such as fat-tree:8)"
                                : ""));
            }
        };
    }

    /** {@code tables} are by the path of the setting that names them, and all the same file. */
    private static ScenarioText resolved(
            Setting root, Scenario scenario, @Nullable Attachment dump, Map<String, Attachment> tables) {
        Setting resolved = Overrides.apply(Overrides.apply(root, "version=" + VERSION), "seed=" + scenario.seed());
        for (int index = 0; index < scenario.faults().size(); index++) {
            if (scenario.faults().get(index).times() == 0) {
                resolved = Overrides.apply(resolved, "faults." + index + ".times=0");
            }
        }
        if (dump != null) {
            resolved = Overrides.apply(resolved, "fabric.topology=" + ScenarioText.TOPOLOGY_FILE);
        }
        for (String path : tables.keySet()) {
            resolved = Overrides.apply(resolved, path + "=" + ScenarioText.TABLES_FILE);
        }
        return new ScenarioText(
                Yaml.write(resolved),
                dump == null ? null : dump.text,
                tables.values().stream().map(Attachment::text).findAny().orElse(null));
    }

    public void requireOwnManager() {
        if (scenario().hasExternalManager()) {
            throw new BadInputException(
                    "sm", "'external' needs a real subnet manager to attach; run this scenario with 'rdmasim ibsim'");
        }
    }
}
