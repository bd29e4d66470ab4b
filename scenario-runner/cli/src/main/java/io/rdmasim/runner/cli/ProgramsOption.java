package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Printable;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.programs.LoadedFiles;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.programs.NativeLauncher;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.keys.ShellWords;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.program.NoLauncher;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The permission to start a scenario's real programs. Every command that could start one gets its launcher here. */
final class ProgramsOption {
    static final String OPTION = "--allow-programs";

    @Option(
            names = OPTION,
            description = "Start the real programs that the scenario names. They can do whatever you can.")
    private boolean allowed;

    boolean isGiven() {
        return allowed;
    }

    List<String> asArguments() {
        return allowed ? List.of(OPTION) : List.of();
    }

    /** Throws unless the scenario has no programs, or they are allowed and their files are there. */
    void require(ScenarioFile file, String place) {
        if (file.hasPrograms() && !allowed) {
            throw new BadInputException(
                    place,
                    "this would start real programs, which can do whatever you can; give " + OPTION + " to start these:"
                            + commands(file.scenario())
                                    .map(line -> "\n  " + Printable.of(line))
                                    .collect(Collectors.joining()));
        }
        NativeLauncher.check(file.scenario().realPrograms());
    }

    /** Lets a run start its programs, without keeping a record of their files. */
    ScenarioFile grant(ScenarioFile file, String place) {
        require(file, place);
        return file.allowing(launcher());
    }

    /** Lets a run start its programs, and records the files that they load. Call {@link #recordNamedFiles} once the folder has begun. */
    ScenarioFile grant(ScenarioFile file, RunFolder folder, boolean postMortem) {
        return !allowed
                ? file
                : file.allowing(new NativeLauncher(
                        postMortem ? folder.postMortemFolder() : null, new LoadedFiles(folder::addChecksum)));
    }

    /** Lets a stored run start its programs again. Throws if their files have changed. */
    ScenarioFile grant(ScenarioFile file, StoredRun run) {
        ScenarioFile granted = grant(file, run.id());
        if (file.hasPrograms()) {
            FileChecksum.verify(run.checksums(), file.scenario().realPrograms());
        }
        return granted;
    }

    /** A launcher that refuses, unless the option is given. */
    Launcher launcher() {
        return allowed ? new NativeLauncher() : NoLauncher.INSTANCE;
    }

    static void recordNamedFiles(ScenarioFile file, RunFolder folder) {
        FileChecksum.namedBy(file.scenario().realPrograms()).forEach(folder::addChecksum);
    }

    /** One line for each app, and for each fault that changes one. An app's hosts differ only by their names and places. */
    private static Stream<String> commands(Scenario scenario) {
        Stream<String> changed = IntStream.range(0, scenario.faults().size())
                .boxed()
                .flatMap(index -> scenario.faults().get(index).changes().apps().values().stream()
                        .filter(Deployment::real)
                        .map(app -> describe(app, ", after fault " + index, scenario.topology())));
        return Stream.concat(
                scenario.apps().stream().filter(Deployment::real).map(app -> describe(app, "", scenario.topology())),
                changed);
    }

    private static String describe(Deployment app, String when, Topology topology) {
        Command command = app.realPrograms().findFirst().orElseThrow().command();
        List<String> words = new ArrayList<>();
        command.environment().forEach((name, value) -> words.add(name + "=" + value));
        words.add(command.executable());
        words.addAll(command.arguments().subList(1, command.arguments().size()));
        int others = app.programs().size() - 1;
        return "%s on %s%s%s: %s%s"
                .formatted(
                        app.name(),
                        topology.machineName(app.programs().firstKey()),
                        others == 0 ? "" : " and " + others + " more",
                        when,
                        ShellWords.join(words),
                        command.files().isEmpty() ? "" : " (with " + ShellWords.join(command.files()) + ")");
    }
}
