package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.formats.binding.Binder;
import io.rdmasim.formats.binding.Problems;
import io.rdmasim.formats.topology.TablesReader;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.FaultScript;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.scenario.fault.Targets;
import io.rdmasim.sim.scenario.program.NoLauncher;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The second pass: turns the records of a scenario into what the model runs. It goes on after an error wherever it can. */
final class ScenarioResolver {
    private final ScenarioSpec spec;
    private final Setting root;
    private final Attachments files;
    private final AppClasses classes;
    private final FabricResolver fabric;
    private final Resolution resolution;
    private final Footprint footprint;
    private final ProgramPaths programPaths;

    /** The file of forwarding tables, by the path of each setting that names it. */
    private final Map<String, Attachments.File> tables = new HashMap<>();

    /** Throws if there is no fabric to resolve the rest against. */
    ScenarioResolver(ScenarioSpec spec, Binder binder, Attachments files, AppClasses classes) {
        this.spec = spec;
        this.files = files;
        this.classes = classes;
        programPaths = new ProgramPaths(files.folder());
        root = binder.origin(spec);
        Setting written = binder.origin(spec.fabric());
        fabric = new FabricResolver(spec.fabric(), written, files);
        Fabric built = fabric.resolve();
        footprint = new Footprint(built.topology());
        resolution = new Resolution(
                binder,
                built,
                new Selectors(built.topology(), root.get("groups").entries()),
                new Advice(built));
        if (resolution.selectors().ordinaryHosts().isEmpty()) {
            throw written.get("topology").error("has no host");
        }
    }

    /** A scenario, and what is expected of it. */
    record Resolved(Scenario scenario, List<Expectation> expectations) {}

    /** Resolves the scenario, or throws all the errors of both passes. */
    Resolved resolve() {
        Problems problems = resolution.problems();
        resolution.selectors().checkGroups(problems);
        fabric.warnOfUnusedKeys(root.get("sm"), resolution);
        List<SmSettings> managers = managers();
        resolution
                .selectors()
                .setFirstMaster(
                        managers.isEmpty()
                                ? null
                                : resolution
                                        .topology()
                                        .node(SmSettings.highest(managers, resolution.topology())
                                                .node()));
        IntFunction<Machine> machines = MachineResolver.resolve(spec.machines(), resolution);
        AppsResolver apps = apps(spec.apps(), resolution);
        Scenario faultless = new Scenario(
                spec.seed(),
                spec.duration(),
                resolution.fabric(),
                spec.fabric().start() == ScenarioSpec.Start.COLD,
                managers,
                machines,
                apps.resolve(),
                List.of(),
                NoLauncher.INSTANCE);
        Scenario scenario = faultless.with(faults(faultless));
        List<Expectation> expectations =
                ExpectationReader.read(root.get("expect"), scenario, problems, !problems.anyWithin(root.get("apps")));
        resolution.finish();
        PartitionAdvice.check(scenario, apps.traffic(), expectations);
        return new Resolved(scenario, expectations);
    }

    /**
     * Resolves one more fault for a scenario that has been resolved. The fault's {@code at} counts from {@code now}.
     */
    Fault fault(Setting written, Scenario scenario, long now) {
        Resolution own = resolution.with(new Binder(new Problems()));
        Optional<Fault> fault = own.binder()
                .bind(FaultSpec.class, written)
                .flatMap(bound -> own.problems()
                        .attempt(() -> faultResolver(scenario, own).resolve(bound, now)));
        own.finish();
        // Whoever allowed the scenario's commands has not seen this one, and its environment could load any code.
        if (fault.orElseThrow().changes().apps().values().stream().anyMatch(Deployment::real)) {
            throw written.get("set").error("a fault that is added to a running scenario cannot change a real program");
        }
        // The shards' horizons are fixed when a run starts.
        if (!scenario.usesManagementNetwork()
                && scenario.with(List.of(fault.orElseThrow())).usesManagementNetwork()) {
            throw written.get("set").error("a run that began without the management network cannot start to use it");
        }
        return fault.orElseThrow();
    }

    ScenarioSpec spec() {
        return spec;
    }

    Binder binder() {
        return resolution.binder();
    }

    Selectors selectors() {
        return resolution.selectors();
    }

    Footprint footprint() {
        return footprint;
    }

    List<String> warnings() {
        return Stream.concat(fabric.warnings().stream(), resolution.advice().warnings().stream())
                .toList();
    }

    List<String> attachments() {
        return Stream.concat(Stream.ofNullable(fabric.attachment()), tables.values().stream())
                .map(Attachments.File::name)
                .toList();
    }

    /**
     * Returns the scenario's text with its seed and overrides written in, and with the names that its files have in a
     * run's folder.
     */
    ScenarioText text(Scenario scenario) {
        Setting text = Overrides.apply(
                Overrides.apply(programPaths.anchor(root), "version=" + ScenarioSpec.VERSION),
                "seed=" + scenario.seed());
        for (int index = 0; index < scenario.faults().size(); index++) {
            if (scenario.faults().get(index).times() == 0) {
                text = Overrides.apply(text, "faults." + index + ".times=0");
            }
        }
        Attachments.File topologyFile = fabric.attachment();
        if (topologyFile != null) {
            text = Overrides.apply(text, "fabric.topology=" + ScenarioText.TOPOLOGY_FILE);
        }
        for (String path : tables.keySet()) {
            text = Overrides.apply(text, path + "=" + ScenarioText.TABLES_FILE);
        }
        return new ScenarioText(
                Yaml.write(text),
                topologyFile == null ? null : topologyFile.text(),
                tables.values().stream().map(Attachments.File::text).findAny().orElse(null));
    }

    /**
     * Returns the subnet managers. There are none on RoCE or for {@code external}. If {@code sm} is wrong, the default
     * manager stands in for it.
     */
    private List<SmSettings> managers() {
        if (resolution.fabric().roce() != null || spec.sm().is(ScenarioSpec.External.EXTERNAL)) {
            return List.of();
        }
        ManagerResolver managers = managerResolver(resolution);
        Problems problems = resolution.problems();
        List<ManagerSpec> written = spec.sm().value().orElseThrow();
        List<ManagerSpec> defaults = managers.defaults(root.get("sm"));
        return problems.attempt(() -> managers.resolve(written.isEmpty() ? defaults : written))
                .or(() -> new Problems().attempt(() -> managers.resolve(defaults)))
                .orElse(List.of());
    }

    private List<Fault> faults(Scenario faultless) {
        if (spec.faults().size() > FaultScript.MAX_FAULTS) {
            resolution
                    .problems()
                    .add(root.get("faults").error("has more than the limit of " + FaultScript.MAX_FAULTS + " entries"));
            return List.of();
        }
        // Whether a node runs a manager cannot be told while the managers are wrong.
        boolean managersKnown =
                faultless.managers().isEmpty() || !resolution.problems().anyWithin(root.get("sm"));
        FaultResolver faults = faultResolver(faultless, resolution);
        return resolution.each(
                spec.faults().stream()
                        .filter(fault -> managersKnown || !(fault.kind().targets() instanceof Targets.Managers))
                        .toList(),
                fault -> faults.resolve(fault, 0));
    }

    private FaultResolver faultResolver(Scenario scenario, Resolution with) {
        Setting duration = root.get("duration");
        return new FaultResolver(
                scenario,
                with,
                new ChangeResolver(
                        root, scenario, with, changed -> apps(changed, with).resolve(), managerResolver(with)),
                with.problems().anyWithin(duration)
                        ? FaultResolver.Duration.UNKNOWN
                        : Overrides.isOverride(duration)
                                ? FaultResolver.Duration.OVERRIDDEN
                                : FaultResolver.Duration.WRITTEN);
    }

    private AppsResolver apps(List<AppSpec> entries, Resolution with) {
        return new AppsResolver(entries, spec, with, footprint, new UserApps(classes, with), programPaths);
    }

    private ManagerResolver managerResolver(Resolution with) {
        return new ManagerResolver(
                with,
                named -> tables.computeIfAbsent(named.path(), unused -> files.find(named, ScenarioText.TABLES_FILE))
                        .read(named, (content, name) -> TablesReader.read(content, name, with.topology())));
    }
}
