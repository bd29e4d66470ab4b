package io.rdmasim.runner.cli;

import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.CommandSender;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.sim.scenario.Units;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inject",
        description = "Add a fault to a run that is going on, or pause, pace or stop it.",
        sortOptions = false)
final class InjectCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "RUN_ID", description = "As the run printed it, or the start of that.")
    private String runId;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "FAULT",
            description = "As in '{do: port-down, hosts: h5, for: 2s}'. Its 'at' counts from now.")
    private @Nullable String fault;

    @Mixin
    private BrokerOptions broker;

    @Option(names = "--pause", description = "Hold the run.")
    private boolean pause;

    @Option(names = "--resume", description = "Let it go on.")
    private boolean resume;

    @Option(
            names = "--pace",
            paramLabel = "X",
            description = "Run at most X simulated seconds per second; 0 for no limit.")
    private @Nullable Double pace;

    @Option(names = "--stop", description = "End it here, with its results so far.")
    private boolean stop;

    @Override
    public void run() {
        Arguments.refuseIf(
                fault == null && pace == null && !(pause || resume || stop),
                "inject",
                "give a fault, or one of --pause, --resume, --pace and --stop");
        Arguments.refuseIf(pause && resume, "--pause", "cannot go with --resume");
        try (Bus bus = broker.connect()) {
            CommandSender sender = new CommandSender(bus, RunTopics.completeId(bus, runId));
            if (fault != null) {
                OptionalLong at = sender.inject(fault);
                System.out.println(
                        at.isPresent()
                                ? "the fault begins at " + Units.formatTime(at.getAsLong())
                                : "the fault is queued, and begins when the run goes on");
            }
            if (pace != null) {
                sender.setPace(pace);
            }
            if (pause || resume) {
                sender.setPaused(pause);
            }
            if (stop) {
                sender.stop();
            }
        }
    }
}
