package io.rdmasim.runner.cli;

import io.rdmasim.api.Time;
import io.rdmasim.bus.Bus;
import io.rdmasim.bus.HostReplay;
import io.rdmasim.bus.RecordedRun;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Observation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description = "Run one host again from a run's topics, and check that it sends what was recorded.",
        sortOptions = false)
final class ReplayCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RUN_ID", description = "As the run printed it.")
    private String runId;

    @Option(
            names = "--kafka",
            paramLabel = "HOST:PORT",
            required = true,
            description = "The broker that holds the run.")
    private String kafka = "";

    @Option(names = "--node", paramLabel = "HOST", required = true, description = "The host to replay.")
    private String node = "";

    @Option(names = "--until", paramLabel = "T", description = "Stop at this simulated time.")
    private @Nullable String until;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Write the packets that the host sends.")
    private @Nullable Path pcap;

    @Mixin
    private ClasspathOption classpath;

    @Override
    public Integer call() throws IOException {
        long limit = Arguments.time("--until", until, Time.NEVER);
        try (Bus bus = new Bus(kafka)) {
            RecordedRun run = RecordedRun.open(bus, runId);
            List<Topology.NodeSpec> hosts = run.file().selectors().hosts(Arguments.setting("--node", node));
            if (hosts.size() > 1) {
                throw new BadInputException("--node", "selects " + hosts.size() + " hosts; give one");
            }
            List<Observation.Capture> frames = new ArrayList<>();
            HostReplay.Verdict verdict = HostReplay.replay(
                    run, classpath::open, hosts.get(0).id(), limit, pcap == null ? frame -> {} : frames::add);
            if (pcap != null) {
                try (PcapWriter capture =
                        Arguments.pcap(pcap, run.file().scenario().fabric())) {
                    for (Observation.Capture frame : frames) {
                        capture.write(frame);
                    }
                }
            }
            return report(hosts.get(0).name(), verdict);
        }
    }

    private static int report(String host, HostReplay.Verdict verdict) {
        System.out.printf(
                Locale.ROOT,
                "replayed %s alone to %s: %,d packets in, %,d out%n",
                host,
                Units.formatTime(verdict.until()),
                verdict.received(),
                verdict.sent());
        if (verdict.divergence() != null) {
            System.out.println("DIVERGED: " + verdict.divergence());
            return ExitStatus.FAILED;
        }
        System.out.println("verified: every packet sent matches the record"
                + (verdict.digestChecked() ? ", and so does the host's digest" : ""));
        return ExitStatus.OK;
    }
}
