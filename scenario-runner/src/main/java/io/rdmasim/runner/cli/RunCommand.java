package io.rdmasim.runner.cli;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.bus.Bus;
import io.rdmasim.bus.KafkaRun;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.Pacer;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.LocalRun;
import io.rdmasim.runner.cluster.ClusterPlan;
import io.rdmasim.runner.cluster.LocalCluster;
import io.rdmasim.runner.cluster.ShutdownHooks;
import io.rdmasim.sim.observe.Detail;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.SplittableRandom;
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

    @Option(names = "--out", paramLabel = "DIR", description = "The run's folder (default runs/RUN_ID).")
    private @Nullable Path out;

    @Option(names = "--threads", paramLabel = "N", description = "Threads for a run in this process (default 1).")
    private @Nullable Integer threads;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Write the packets that hosts send, for Wireshark.")
    private @Nullable Path pcap;

    @Option(names = "--capture", paramLabel = "HOSTS", description = "Narrow --pcap to these hosts.")
    private @Nullable String capture;

    @Option(
            names = "--trace",
            paramLabel = "HOSTS",
            description = "Record every event of these hosts, ib_cm's tracepoints included.")
    private @Nullable String trace;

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
        Detail detail = new Detail(trace == null ? new BitSet() : select(file, "--trace", trace), captured(file));
        String runId = newRunId();
        RunFolder folder = new RunFolder(out != null ? out : Path.of("runs", runId));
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
            try (RunOutput output = new RunOutput(file, folder, pcap, new Pacer(pace == null ? 0 : pace))) {
                outcome = LocalRun.run(file.scenario(), detail, threads == null ? 1 : threads, output);
            }
        }
        RunResult result = RunResult.of(file.scenario(), file.expectations(), outcome.tally());
        Duration wall = Duration.ofNanos(System.nanoTime() - startedAt);
        folder.writeSummary(runId, file.scenario(), result, outcome.execution(), wall);
        System.out.print(RunSummary.of(runId, file.scenario(), result, outcome.execution(), wall, folder.path()));
        return result.passed() ? ExitStatus.OK : ExitStatus.FAILED;
    }

    private Outcome onServices(String broker, String runId, ScenarioFile file, Detail detail, RunFolder folder)
            throws IOException {
        try (Bus bus = new Bus(broker)) {
            KafkaRun run = new KafkaRun(bus, runId, file, detail, pace == null ? 0 : pace);
            run.warnings().forEach(Rdmasim::warn);
            System.err.println("run " + runId + " on the services at " + broker);
            Thread onInterrupt = new Thread(() -> run.abandon("the runner was interrupted"));
            Runtime.getRuntime().addShutdownHook(onInterrupt);
            try (RunOutput output = new RunOutput(file, folder, pcap, new Pacer(0))) {
                return run.execute(output);
            } finally {
                ShutdownHooks.remove(onInterrupt);
            }
        }
    }

    private void checkOptions() {
        refuseIf(cluster && kafka != null, "--cluster", "starts a broker of its own, so it cannot go with --kafka");
        refuseIf(
                threads != null && (cluster || kafka != null),
                "--threads",
                "is for a run in this process; over Kafka each service runs one shard");
        refuseIf(
                threads != null && (threads < 1 || threads > MAX_THREADS),
                "--threads",
                "must be from 1 to " + MAX_THREADS);
        refuseIf(services.isGiven() && !cluster, "--node-services, --switch-services", "need --cluster");
        refuseIf(capture != null && pcap == null, "--capture", "needs --pcap FILE");
        refuseIf(pace != null && !(pace > 0), "--pace", "must be above 0");
    }

    private static void refuseIf(boolean wrong, String option, String cause) {
        if (wrong) {
            throw new BadInputException(option, cause);
        }
    }

    private BitSet captured(ScenarioFile file) {
        if (capture != null) {
            return select(file, "--capture", capture);
        }
        BitSet all = new BitSet();
        if (pcap != null) {
            file.scenario().topology().hosts().forEach(host -> all.set(host.id()));
        }
        return all;
    }

    private static BitSet select(ScenarioFile file, String option, String hosts) {
        BitSet selected = new BitSet();
        file.selectors().hosts(Arguments.setting(option, hosts)).forEach(host -> selected.set(host.id()));
        return selected;
    }

    /** Fit for a topic's name and a folder's, and sorting by time. */
    private String newRunId() {
        String name = String.valueOf(scenario.file().getFileName())
                .replaceFirst("\\.[^.]*$", "")
                .replaceAll("[^A-Za-z0-9]+", "-")
                .replaceAll("^-|-$", "");
        String time = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(Instant.now());
        String suffix = HexFormat.of().toHexDigits((short) new SplittableRandom().nextInt());
        return String.join("-", name.isEmpty() ? "run" : name.substring(0, Math.min(name.length(), 60)), time, suffix);
    }
}
