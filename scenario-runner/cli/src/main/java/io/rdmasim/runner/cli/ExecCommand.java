package io.rdmasim.runner.cli;

import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.programs.NativeLauncher;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.JobObserver;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.program.Program;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        name = "exec",
        description = "Run one real program on a simulated host, with its output and its exit status as our own.",
        sortOptions = false)
final class ExecCommand implements Callable<Integer> {
    private static final String NAME = "exec";

    /** By then the servers that a scenario starts at 0 are listening. */
    private static final long AFTER_SERVERS = 100 * Time.MILLISECOND;

    @Option(
            names = "--scenario",
            paramLabel = "S",
            completionCandidates = ShippedScenarios.class,
            description = "The fabric, the other apps and the faults (default star:2, for a day).")
    private @Nullable Path scenario;

    @Option(names = "--on", paramLabel = "HOST", description = "The host that runs it (default the first).")
    private @Nullable String on;

    @Option(names = "--set", paramLabel = "PATH=VALUE", description = "Change a setting, as in fabric.link_layer=roce.")
    private List<String> overrides = new ArrayList<>();

    @Option(
            names = "--start",
            paramLabel = "T",
            description = "When it starts (default 0, or 100ms beside other apps).")
    private @Nullable String start;

    @Option(names = "--env", paramLabel = "NAME=VALUE", description = "Add this to its fixed environment.")
    private Map<String, String> environment = new TreeMap<>();

    @Option(names = "--provider", paramLabel = "P", description = "The provider of libibverbs: rxe (default) or hfi1.")
    private String provider = "rxe";

    @Mixin
    private ClasspathOption classpath;

    @Mixin
    private ProgramsOption programs;

    @Parameters(
            paramLabel = "COMMAND",
            arity = "1..*",
            description = "The program and its arguments. It works in the present folder.")
    private List<String> words = new ArrayList<>();

    /** Passes on what the program does. */
    private static final class Console implements JobObserver {
        private volatile @Nullable ExitStatus status;

        @Override
        public void output(int stream, byte[] bytes) {
            PrintStream target = stream == 1 ? System.out : System.err;
            target.writeBytes(bytes);
            // Without this a program that prints for ever would outlive its reader, as in "exec -- yes | head".
            if (target.checkError()) {
                status = ExitStatus.killedBy(Signal.SIGPIPE);
            }
        }

        @Override
        public void unsupported(String what) {
            Rdmasim.warn("the program used " + what + ", which is not simulated");
        }

        @Override
        public void ended(ExitStatus end) {
            if (end.signal() != 0) {
                Rdmasim.warn("the program " + end);
            }
            status = end;
        }
    }

    @Override
    public Integer call() {
        ScenarioFile file = load();
        file.requireOwnManager();
        programs.require(file, String.valueOf(scenario));
        Scenario others = file.scenario();
        Console console = new Console();
        Program program = new Program(others.apps().size(), NAME, command(), Time.NEVER, console);
        NativeLauncher.check(List.of(program));
        Deployment own = new Deployment(
                NAME,
                startIn(others),
                new TreeMap<>(Map.of(host(file), program)),
                /* usesManagementNetwork= */ true,
                /* real= */ true);
        run(
                others.withApps(Stream.concat(others.apps().stream(), Stream.of(own))
                                .toList())
                        .with(new NativeLauncher()),
                console);
        ExitStatus status = console.status;
        if (status == null) {
            throw new AppFailedException(
                    "the program had not ended when the scenario did, after " + Units.formatTime(others.duration()));
        }
        return status.shellStatus();
    }

    private static void run(Scenario whole, Console console) {
        try (ShardRunner runner = new ShardRunner(whole, Detail.notableOnly(), node -> true)) {
            runner.supervise(() -> {
                while (console.status == null && runner.now() < whole.duration()) {
                    runner.step(whole.duration(), 100 * Time.MICROSECOND, observation -> {});
                }
                return runner.now();
            });
        }
    }

    private ScenarioFile load() {
        ScenarioFile file = scenario == null
                ? ScenarioFile.parse("fabric: {topology: 'star:2'}", "1d", overrides, classpath.open())
                : ScenarioFile.load(ShippedScenarios.find(scenario), overrides, classpath.open());
        file.warnings().forEach(Rdmasim::warn);
        return file;
    }

    private Command command() {
        String name = words.get(0);
        Path folder = Path.of("").toAbsolutePath();
        return new Command(
                name.contains("/") ? folder.resolve(name).toString() : name,
                words,
                new TreeMap<>(environment),
                List.of(),
                folder.toString(),
                Arguments.setting("--provider", provider).choice(List.of(Command.Provider.values())));
    }

    private int host(ScenarioFile file) {
        Topology topology = file.scenario().topology();
        List<Integer> machines = (on == null
                        ? topology.hosts().subList(0, 1)
                        : file.selectors().hosts(Arguments.setting("--on", on)))
                .stream()
                        .map(adapter -> topology.leaderOf(adapter.id()))
                        .distinct()
                        .toList();
        Arguments.refuseIf(machines.size() != 1, "--on", "must name one host, and names " + machines.size());
        return machines.get(0);
    }

    private long startIn(Scenario others) {
        long time = Arguments.time(
                "--start", start, others.apps().isEmpty() ? 0 : Math.min(AFTER_SERVERS, others.duration() / 2));
        Arguments.refuseIf(
                time >= others.duration(), "--start", "the scenario ends at " + Units.formatTime(others.duration()));
        return time;
    }
}
