package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.scenario.RandomFaults;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.keys.ShellWords;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a scenario and change it. */
final class ScenarioOptions {
    @Parameters(
            paramLabel = "SCENARIO",
            description = "A file, or the name of a shipped scenario.",
            completionCandidates = ShippedScenarios.class)
    private Path file;

    @Option(names = "--seed", paramLabel = "N", description = "Use this seed in place of the scenario's.")
    private @Nullable Long seed;

    @Option(
            names = "--set",
            paramLabel = "PATH=VALUE",
            description = "Change a setting, as in apps.client.reconnect.delay=2s.")
    private List<String> overrides = new ArrayList<>();

    @Option(names = "--random-faults", paramLabel = "N", description = "Add N faults, drawn from the seed.")
    private int randomFaults;

    @Mixin
    private ClasspathOption classpath;

    /** The files that were read. The set is concurrent because a sweep loads its scenarios on several threads. */
    private final Set<Path> inputs = ConcurrentHashMap.newKeySet();

    /** Loads the scenario, and prints its warnings. */
    ScenarioFile load() {
        ScenarioFile loaded = load(List.of());
        loaded.warnings().forEach(Rdmasim::warn);
        return loaded;
    }

    /** Loads the scenario, with the overrides in {@code more} applied after those of the command line. */
    ScenarioFile load(List<String> more) {
        List<String> all = new ArrayList<>(overrides);
        if (seed != null) {
            all.add("seed=" + seed);
        }
        all.addAll(more);
        if (randomFaults < 0 || randomFaults > RandomFaults.MOST) {
            throw new BadInputException("--random-faults", "must be from 0 to " + RandomFaults.MOST);
        }
        Path found = ShippedScenarios.find(file);
        ScenarioFile written = ScenarioFile.load(found, all, classpath.open());
        inputs.add(found);
        written.attachments().forEach(name -> inputs.add(Path.of(name)));
        return RandomFaults.add(written, randomFaults);
    }

    /** The files that have been loaded so far. */
    List<Path> inputs() {
        return List.copyOf(inputs);
    }

    boolean hasSeed() {
        return seed != null;
    }

    /** Returns the shell command that runs the scenario with this seed and these overrides. */
    String runCommand(long chosenSeed, List<String> more, ProgramsOption programs) {
        List<String> words =
                new ArrayList<>(List.of("rdmasim", "run", file.toString(), "--seed", String.valueOf(chosenSeed)));
        Stream.concat(overrides.stream(), more.stream()).forEach(override -> words.addAll(List.of("--set", override)));
        if (randomFaults > 0) {
            words.addAll(List.of("--random-faults", String.valueOf(randomFaults)));
        }
        words.addAll(classpath.asArguments());
        words.addAll(programs.asArguments());
        return ShellWords.join(words);
    }

    Path file() {
        return file;
    }
}
