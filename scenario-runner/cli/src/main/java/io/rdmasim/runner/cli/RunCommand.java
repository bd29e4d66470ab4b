package io.rdmasim.runner.cli;

import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.KafkaRun;
import io.rdmasim.local.LocalRun;
import io.rdmasim.runner.cluster.ClusterPlan;
import io.rdmasim.runner.cluster.LocalCluster;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunDefinition;
import io.rdmasim.sim.observe.Detail;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.apache.kafka.common.KafkaException;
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
    private static final long LARGE_MODEL_BYTES = 512L << 20;

    @Mixin
    private ScenarioOptions scenario;

    @Mixin
    private OutputOptions output;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Threads for a run in this process (default: as many of the cores as it can use).")
    private @Nullable Integer threads;

    @Option(names = "--pace", paramLabel = "X", description = "Run at most X simulated seconds per second.")
    private @Nullable Double pace;

    @Mixin
    private ProgramsOption programs;

    @Option(
            names = "--post-mortem",
            description = "Have gdb write a stack trace and a core of each real program that dies of a signal.")
    private boolean postMortem;

    @Mixin
    private BrokerOptions broker;

    @Option(names = "--cluster", description = "Start a broker and the services, run on them, and stop them.")
    private boolean cluster;

    @Mixin
    private ServiceCounts services;

    private record Job(
            String runId,
            ScenarioFile file,
            Detail detail,
            RunFolder folder,
            Interruption interruption,
            long startedAt) {
        int conclude(ScenarioFile ran, Outcome outcome, RunOutput files) throws IOException {
            return RunSummary.conclude(runId, ran, outcome, Duration.ofNanos(System.nanoTime() - startedAt), files);
        }
    }

    @Override
    public Integer call() throws IOException {
        long startedAt = System.nanoTime();
        checkOptions();
        ScenarioFile file = scenario.load();
        file.requireOwnManager();
        programs.require(file, scenario.file().toString());
        String runId = RunIds.next(scenario.file().toString());
        RunFolder folder = output.folder(runId, scenario.inputs());
        try (Interruption interruption = new Interruption(folder)) {
            Job job = new Job(runId, file, output.detail(file), folder, interruption, startedAt);
            return cluster ? onOwnCluster(job) : broker.isGiven() ? onServices(broker.connect(), job) : here(job);
        } catch (AppFailedException e) {
            System.err.println("the events up to the failure are in " + folder.path() + ", for 'explain' and 'events'");
            throw e;
        }
    }

    private int here(Job job) throws IOException {
        Arguments.requireHeapFor(job.file, scenario.file().toString());
        Outcome outcome;
        RunOutput files = output.open(job.file, job.folder);
        try (files) {
            ProgramsOption.recordNamedFiles(job.file, job.folder);
            outcome = LocalRun.run(
                    programs.grant(job.file, job.folder, postMortem).scenario(),
                    job.detail,
                    threads == null
                            ? LocalRun.threadsFor(
                                    job.file.scenario(), Runtime.getRuntime().availableProcessors())
                            : threads,
                    job.interruption.ending(files, pace == null ? 0 : pace));
        }
        collectModel();
        return job.conclude(job.file, outcome, files);
    }

    /** The finished model is garbage. Collecting a large one now lets the report reuse its memory instead of adding to it. */
    private static void collectModel() {
        Runtime runtime = Runtime.getRuntime();
        if (runtime.totalMemory() - runtime.freeMemory() > LARGE_MODEL_BYTES) {
            System.gc();
        }
    }

    private int onOwnCluster(Job job) throws IOException {
        AppClasses classes = job.file.classes();
        RunDefinition.requireDivisible(job.file.scenario().topology());
        // The folder is claimed this early because the cluster writes into it before the run begins.
        job.folder.claim();
        try (LocalCluster local = new LocalCluster(
                job.folder.clusterFolder(),
                new ClusterPlan(
                        services.byRole(),
                        true,
                        false,
                        classes == null ? "" : classes.classpath(),
                        ProgramDirs.neededBy(job.file.scenario().realPrograms())))) {
            try {
                local.start();
                return onServices(new Bus(local.kafka()), job);
            } catch (InfrastructureException | KafkaException e) {
                throw local.brokerTrouble()
                        .<RuntimeException>map(trouble -> new InfrastructureException(e.getMessage() + "; " + trouble))
                        .orElse(e);
            }
        } finally {
            job.folder.releaseUnlessBegun();
        }
    }

    private int onServices(Bus connected, Job job) throws IOException {
        try (Bus bus = connected) {
            KafkaRun run = new KafkaRun(bus, job.runId, job.file, job.detail, pace == null ? 0 : pace);
            run.warnings().forEach(Rdmasim::warn);
            System.err.println("run " + job.runId + " on the services at " + bus.address());
            Outcome outcome;
            RunOutput files = output.open(job.file, job.folder);
            try (files) {
                ProgramsOption.recordNamedFiles(job.file, job.folder);
                outcome = run.execute(job.interruption.ending(files));
            }
            RecordedRun record = bus.openRun(job.runId);
            record.checksums().forEach(job.folder::addChecksum);
            return job.conclude(record.file(), outcome, files);
        }
    }

    private void checkOptions() {
        Arguments.refuseIf(
                cluster && broker.isGiven(), "--cluster", "starts a broker of its own, so it cannot go with --kafka");
        Arguments.refuseIf(
                threads != null && (cluster || broker.isGiven()),
                "--threads",
                "is for a run in this process; over Kafka each service runs one shard");
        Arguments.refuseIf(
                threads != null && (threads < 1 || threads > MAX_THREADS),
                "--threads",
                "must be from 1 to " + MAX_THREADS);
        Arguments.refuseIf(
                postMortem && (cluster || broker.isGiven()),
                "--post-mortem",
                "is for a run in this process, which gives the same result");
        Arguments.refuseIf(services.isGiven() && !cluster, "--node-services, --switch-services", "need --cluster");
        Arguments.refuseIf(pace != null && !(pace > 0), "--pace", "must be above 0");
    }
}
