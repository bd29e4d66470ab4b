package io.rdmasim.runner.cli;

import io.rdmasim.bus.Bus;
import io.rdmasim.bus.KafkaRun;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.LocalRun;
import io.rdmasim.runner.cluster.ClusterPlan;
import io.rdmasim.runner.cluster.LocalCluster;
import io.rdmasim.runner.cluster.ShutdownHooks;
import io.rdmasim.sim.observe.Detail;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Run a scenario, in this process or on services attached to a Kafka broker.",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    private static final int MAX_THREADS = 256;

    @Mixin
    private ScenarioOptions scenario;

    @Mixin
    private OutputOptions output;

    @Option(names = "--threads", paramLabel = "N", description = "Threads for a run in this process (default 1).")
    private @Nullable Integer threads;

    @Option(names = "--pace", paramLabel = "X", description = "Run at most X simulated seconds per second.")
    private @Nullable Double pace;

    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Run on the services attached to this broker.")
    private @Nullable String kafka;

    @Option(names = "--cluster", description = "Start a broker and the services, run on them, and stop them.")
    private boolean cluster;

    @Mixin
    private ServiceCounts services;

    @Override
    public Integer call() throws IOException {
        long startedAt = System.nanoTime();
        checkOptions();
        ScenarioFile file = scenario.load();
        Arguments.requireOwnManager(file);
        Detail detail = output.detail(file);
        String runId = scenario.newRunId();
        RunFolder folder = output.folder(runId);
        AppClasses classes = file.classes();
        Outcome outcome;
        if (cluster) {
            try (LocalCluster local = new LocalCluster(
                    folder.clusterFolder(),
                    new ClusterPlan(services.byRole(), true, false, classes == null ? "" : classes.classpath()))) {
                local.start();
                outcome = onServices(local.kafka(), runId, file, detail, folder);
            }
        } else if (kafka != null) {
            outcome = onServices(kafka, runId, file, detail, folder);
        } else {
            try (RunOutput files = output.open(file, folder, pace == null ? 0 : pace)) {
                outcome = LocalRun.run(file.scenario(), detail, threads == null ? 1 : threads, files);
            }
        }
        return RunSummary.conclude(
                runId,
                file.scenario(),
                file.expectations(),
                outcome,
                Duration.ofNanos(System.nanoTime() - startedAt),
                folder);
    }

    private Outcome onServices(String broker, String runId, ScenarioFile file, Detail detail, RunFolder folder)
            throws IOException {
        try (Bus bus = new Bus(broker)) {
            KafkaRun run = new KafkaRun(bus, runId, file, detail, pace == null ? 0 : pace);
            run.warnings().forEach(Rdmasim::warn);
            System.err.println("run " + runId + " on the services at " + broker);
            Thread onInterrupt = new Thread(() -> run.abandon("the runner was interrupted"));
            Runtime.getRuntime().addShutdownHook(onInterrupt);
            try (RunOutput files = output.open(file, folder, 0)) {
                return run.execute(files);
            } finally {
                ShutdownHooks.remove(onInterrupt);
            }
        }
    }

    private void checkOptions() {
        Arguments.refuseIf(
                cluster && kafka != null, "--cluster", "starts a broker of its own, so it cannot go with --kafka");
        Arguments.refuseIf(
                threads != null && (cluster || kafka != null),
                "--threads",
                "is for a run in this process; over Kafka each service runs one shard");
        Arguments.refuseIf(
                threads != null && (threads < 1 || threads > MAX_THREADS),
                "--threads",
                "must be from 1 to " + MAX_THREADS);
        Arguments.refuseIf(services.isGiven() && !cluster, "--node-services, --switch-services", "need --cluster");

        Arguments.refuseIf(pace != null && !(pace > 0), "--pace", "must be above 0");
    }
}
