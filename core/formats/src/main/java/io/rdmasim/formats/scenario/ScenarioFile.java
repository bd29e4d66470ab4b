package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.binding.Binder;
import io.rdmasim.formats.binding.Problems;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.app.UserAppSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scenario as it was read: its records, the model's part, what is expected of it, and its text. */
public final class ScenarioFile {
    private final ScenarioResolver resolver;
    private final Scenario scenario;
    private final List<Expectation> expectations;
    private final ScenarioText text;
    private final AppClasses available;
    private final boolean isOutline;

    private ScenarioFile(
            ScenarioResolver resolver,
            ScenarioResolver.Resolved resolved,
            ScenarioText text,
            AppClasses available,
            boolean isOutline) {
        this.resolver = resolver;
        this.text = text;
        this.available = available;
        this.isOutline = isOutline;
        scenario = resolved.scenario();
        expectations = resolved.expectations();
    }

    /**
     * Reads a scenario file. {@code overrides} are PATH=VALUE, applied in order. Other files are found relative to the
     * scenario.
     */
    public static ScenarioFile load(Path file, List<String> overrides, AppClasses classes) {
        return read(TextFiles.read(file), file.toString(), overrides, Attachments.beside(file), classes);
    }

    /** Reads a scenario file without loading the classes of users' apps. */
    public static ScenarioFile load(Path file, List<String> overrides) {
        return load(file, overrides, AppClasses.NOT_NEEDED);
    }

    /** Reads a scenario that a program gives as text. Files are found from the working directory. */
    public static ScenarioFile parse(String yaml, String defaultDuration, AppClasses classes) {
        return parse(yaml, defaultDuration, List.of(), classes);
    }

    /** The same, with {@code overrides} applied. */
    public static ScenarioFile parse(String yaml, String defaultDuration, List<String> overrides, AppClasses classes) {
        boolean timed = Yaml.parse(yaml, "scenario").has("duration");
        return read(
                yaml,
                "scenario",
                timed
                        ? overrides
                        : Stream.concat(Stream.of("duration=" + defaultDuration), overrides.stream())
                                .toList(),
                Attachments.beside(Path.of("scenario")),
                classes);
    }

    /**
     * Reads a scenario from an untrusted client. It may name only files under {@code folder}, by paths relative to
     * {@code base}, and only built-in apps.
     */
    public static ScenarioFile confined(String yaml, String name, List<String> overrides, Path folder, Path base) {
        ScenarioFile file = read(yaml, name, overrides, Attachments.under(folder, base), AppClasses.NOT_NEEDED);
        if (file.classes() != null) {
            throw Yaml.parse(yaml, name)
                    .get("apps")
                    .error("only built-in apps can be started over HTTP; use 'rdmasim run --kafka' for your own");
        }
        if (file.hasPrograms()) {
            throw Yaml.parse(yaml, name)
                    .get("apps")
                    .error("real programs cannot be started over HTTP; use 'rdmasim run --kafka --allow-programs'");
        }
        return file;
    }

    /** Reads a stored scenario, without opening any file or loading the classes of users' apps. */
    public static ScenarioFile of(ScenarioText text) {
        return of(text, AppClasses.NOT_NEEDED);
    }

    /** Reads a stored scenario, without opening any file. */
    public static ScenarioFile of(ScenarioText text, AppClasses classes) {
        return read(
                Yaml.parse(text.yaml(), ScenarioText.SCENARIO_FILE), new Problems(), Attachments.keptIn(text), classes);
    }

    /**
     * Reads the scenario of a stored run, in order to read its record. For a run of another model version, only the
     * {@link Outline} is read.
     */
    public static ScenarioFile recorded(ScenarioText text, int modelVersion) {
        return modelVersion == Scenario.MODEL_VERSION ? of(text) : outline(text);
    }

    private static ScenarioFile read(
            String yaml, String name, List<String> overrides, Attachments files, AppClasses classes) {
        Problems problems = new Problems();
        Setting root = Yaml.parse(yaml, name, problems::add);
        for (String override : overrides) {
            Setting before = root;
            root = problems.attempt(() -> Overrides.apply(before, override)).orElse(before);
        }
        return read(root, problems, files, classes);
    }

    private static ScenarioFile read(Setting root, Problems problems, Attachments files, AppClasses classes) {
        // The version is checked first, because the keys of another version would give misleading errors.
        if (root.has("version") && root.get("version").integer(0, Integer.MAX_VALUE) != ScenarioSpec.VERSION) {
            throw root.get("version").error("this release reads scenarios of version " + ScenarioSpec.VERSION);
        }
        Binder binder = new Binder(problems);
        ScenarioResolver resolver = binder.bind(ScenarioSpec.class, root)
                .flatMap(spec -> problems.attempt(() -> new ScenarioResolver(spec, binder, files, classes)))
                .orElseThrow(problems::all);
        ScenarioResolver.Resolved resolved = resolver.resolve();
        return new ScenarioFile(
                resolver, resolved, resolver.text(resolved.scenario()), classes, /* isOutline= */ false);
    }

    /** Reads only the {@link Outline} and the expectations, and keeps the whole text. */
    private static ScenarioFile outline(ScenarioText whole) {
        Setting root = Yaml.parse(whole.yaml(), ScenarioText.SCENARIO_FILE);
        Problems problems = new Problems();
        ScenarioFile frame =
                read(Outline.frame(root), new Problems(), Attachments.keptIn(whole), AppClasses.NOT_NEEDED);
        Scenario scenario = Outline.withApps(frame.scenario, root);
        List<Expectation> expectations =
                ExpectationReader.read(root.get("expect"), scenario, problems, /* appsKnown= */ true);
        problems.throwIfAny();
        return new ScenarioFile(
                frame.resolver,
                new ScenarioResolver.Resolved(scenario, expectations),
                whole,
                AppClasses.NOT_NEEDED,
                /* isOutline= */ true);
    }

    /** Returns the scenario as it is written. */
    public ScenarioSpec spec() {
        return resolver.spec();
    }

    /** Returns the binder, which knows where each of the records is written. */
    Binder binder() {
        return resolver.binder();
    }

    public Scenario scenario() {
        return scenario;
    }

    public List<Expectation> expectations() {
        return expectations;
    }

    public Selectors selectors() {
        return resolver.selectors();
    }

    public Footprint footprint() {
        return resolver.footprint();
    }

    public List<String> warnings() {
        return resolver.warnings();
    }

    /** Returns the paths of the topology and tables files that the scenario names. */
    public List<String> attachments() {
        return resolver.attachments();
    }

    public ScenarioText text() {
        return text;
    }

    /** Returns where the user's apps came from, or null if the scenario has only built-in apps. */
    public @Nullable AppClasses classes() {
        return spec().apps().stream().anyMatch(app -> app.kind() instanceof UserAppSpec) ? available : null;
    }

    /** Parses the scenario's text into settings. */
    public Setting root() {
        return Yaml.parse(text.yaml(), ScenarioText.SCENARIO_FILE);
    }

    /** Reads another scenario, which uses the files, the classes and the launcher of this one. */
    public ScenarioFile rewritten(Setting root) {
        return isOutline
                ? outline(new ScenarioText(Yaml.write(root), text.topology(), text.tables()))
                : read(root, new Problems(), Attachments.keptIn(text), available)
                        .allowing(scenario.launcher());
    }

    /** Whether any app runs a real program. */
    public boolean hasPrograms() {
        return scenario.apps().stream().anyMatch(Deployment::real);
    }

    /** The same scenario, whose real programs this launcher starts. Those that are made from it inherit that. */
    public ScenarioFile allowing(Launcher launcher) {
        return new ScenarioFile(
                resolver,
                new ScenarioResolver.Resolved(scenario.with(launcher), expectations),
                text,
                available,
                isOutline);
    }

    /** Returns this scenario with overrides, each of the form PATH=VALUE. */
    public ScenarioFile with(List<String> overrides) {
        Setting root = root();
        for (String override : overrides) {
            root = Overrides.apply(root, override);
        }
        return rewritten(root);
    }

    /** Returns this scenario with more faults after its own. Each fault is given as YAML. */
    public ScenarioFile withFaults(List<String> added) {
        Setting root = root();
        return rewritten(root.with(
                "faults",
                Stream.concat(
                                root.get("faults").items().stream(),
                                added.stream().map(fault -> Yaml.parse(fault, "fault")))
                        .toList()));
    }

    /** Resolves one more fault, whose {@code at} counts from {@code now}. */
    public Fault fault(String yaml, long now) {
        return resolver.fault(Yaml.parse(yaml, "fault"), scenario, now);
    }

    public void requireOwnManager() {
        if (scenario.hasExternalManager()) {
            throw new BadInputException(
                    "sm", "'external' needs a real subnet manager to attach; run this scenario with 'rdmasim ibsim'");
        }
    }
}
