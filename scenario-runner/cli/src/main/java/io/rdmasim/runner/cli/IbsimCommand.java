package io.rdmasim.runner.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.runner.ibsim.ServedRun;
import io.rdmasim.runner.ibsim.Sockets;
import io.rdmasim.sim.observe.Tally;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "ibsim",
        description = {
            "Serve a scenario's fabric to opensm and infiniband-diags, in real time.",
            "Each line of standard input is a fault, or 'quit'."
        },
        sortOptions = false)
final class IbsimCommand implements Callable<Integer> {
    private static final int SECONDS_TO_FINISH = 20;

    @Mixin
    private ScenarioOptions scenario;

    @Option(
            names = "--port",
            paramLabel = "P",
            description = "The first of 11 UDP ports on 127.0.0.1 (default 7070; 0 for any).")
    private int port = 7070;

    @Mixin
    private OutputOptions output;

    @Mixin
    private ProgramsOption programs;

    @Override
    public Integer call() throws IOException {
        if (port < 0 || port + Sockets.SLOTS > 0xffff) {
            throw new BadInputException("--port", "must be from 0 to " + (0xffff - Sockets.SLOTS));
        }
        ScenarioFile file = scenario.load();
        if (file.scenario().fabric().roce() != null) {
            throw new BadInputException("fabric.link_layer", "ibsim serves InfiniBand only");
        }
        programs.require(file, scenario.file().toString());
        String runId = RunIds.next(scenario.file().toString());
        RunFolder folder = output.folder(runId, scenario.inputs());
        CompletableFuture<Void> finished = new CompletableFuture<>();
        try (Sockets sockets = Sockets.bind(port)) {
            ServedRun run = new ServedRun(
                    programs.grant(file, folder, /* postMortem= */ false), output.detail(file), sockets, Rdmasim::warn);
            // Ctrl-C is the usual way to end this command, so the shutdown waits until the results are written.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                run.stop();
                finished.completeOnTimeout(null, SECONDS_TO_FINISH, TimeUnit.SECONDS)
                        .join();
            }));
            long startedAt = System.nanoTime();
            Tally tally;
            RunOutput files = output.open(file, folder);
            try (files) {
                ProgramsOption.recordNamedFiles(file, folder);
                System.err.println(
                        "attach programs with LD_PRELOAD=libumad2sim.so IBSIM_SERVER_NAME=127.0.0.1 IBSIM_SERVER_PORT="
                                + sockets.port());
                System.out.println("ready on port " + sockets.port());
                followConsole(run);
                tally = run.run(files);
            }
            Outcome outcome = new Outcome(tally, new Execution("ibsim", 0));
            return RunSummary.conclude(
                    runId, run.asRun(), outcome, Duration.ofNanos(System.nanoTime() - startedAt), files);
        } finally {
            finished.complete(null);
        }
    }

    /** Reads faults and {@code quit} from standard input. The run goes on when that input ends. */
    private static void followConsole(ServedRun run) {
        Thread console = new Thread(
                () -> {
                    try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
                        for (String line = in.readLine(); line != null; line = in.readLine()) {
                            if (line.strip().equalsIgnoreCase("quit")) {
                                run.stop();
                            } else if (!line.isBlank()) {
                                run.inject(line);
                            }
                        }
                    } catch (IOException inBackground) {
                        // A background job may not read its terminal. The run then goes on without a console.
                    }
                },
                "console");
        console.setDaemon(true);
        console.start();
    }
}
