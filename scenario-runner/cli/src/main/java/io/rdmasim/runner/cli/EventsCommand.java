package io.rdmasim.runner.cli;

import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.formats.run.PerfettoWriter;
import io.rdmasim.formats.run.RecordedCapture;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.local.replay.EventQuery;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "events",
        description = "Print the events of a run, a capture or a kernel's log, or write a run's for another tool.",
        sortOptions = false)
final class EventsCommand implements Callable<Integer> {
    @Mixin
    private RunArgument source;

    @Mixin
    private EventFilter filter;

    @Option(names = "--json", description = "One JSON object a line.")
    private boolean json;

    @Option(names = "--kernel", description = "As the kernel prints its tracepoints; with --node, line for line.")
    private boolean kernel;

    @Option(
            names = "--ladder",
            description =
                    "Draw a capture, or the --connection of a run, whose hosts are executed again for their packets.")
    private boolean ladder;

    @Option(names = "--perfetto", paramLabel = "FILE", description = "Write a trace for ui.perfetto.dev.")
    private @Nullable Path perfetto;

    @Option(
            names = "--pcap",
            paramLabel = "FILE",
            description = "Write the hosts' packets as topics or an export hold them.")
    private @Nullable Path pcap;

    @Mixin
    private ClasspathOption classpath;

    @Mixin
    private ProgramsOption programs;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        Arguments.refuseIf(
                Stream.of(json, kernel, ladder, perfetto != null, pcap != null)
                                .filter(given -> given)
                                .count()
                        > 1,
                "--json, --kernel, --ladder, --perfetto, --pcap",
                "give only one of these");
        try (RunArgument argument = source;
                PrintWriter out = Arguments.standardOutput()) {
            Optional<Path> evidence = argument.otherFile();
            if (evidence.isPresent()) {
                printEvidence(evidence.get(), out);
                return ExitStatus.OK;
            }
            Outputs outputs = new Outputs(command, argument.inputs());
            OutputFile capture = outputs.replacing("--pcap", pcap, ".pcap");
            OutputFile trace = outputs.replacing("--perfetto", perfetto, ".json");
            StoredRun run = argument.open();
            EventQuery query = filter.query();
            if (capture != null) {
                Arguments.refuseIf(
                        query.connection() != null || query.qp() != null || query.type() != null,
                        "--pcap",
                        "goes only with --node, --from and --until");
                writeCapture(run, query.nodes(run), query.first(), query.last(), capture);
            } else if (ladder) {
                draw(run, query).lines().forEach(out::println);
            } else if (trace != null) {
                writeTrace(run, query, trace);
            } else {
                EventText text = new EventText(run.file().scenario().topology());
                boolean severalNodes = query.nodes(run).cardinality() > 1;
                query.select(run, text)
                        .accept(event -> out.println(
                                json
                                        ? Json.line(text.json(event))
                                        : kernel ? text.kernel(event, severalNodes) : text.plain(event)));
            }
        }
        return ExitStatus.OK;
    }

    private Ladder draw(StoredRun run, EventQuery query) {
        if (run.whyNotRepeatable().isPresent()) {
            Rdmasim.warn(run.whyNotRepeatable().get() + "; only its recorded events are drawn");
        } else if (run.file().hasPrograms() && programs.isGiven()) {
            FileChecksum.verify(run.checksums(), run.file().scenario().realPrograms());
        } else if (run.file().hasPrograms()) {
            Rdmasim.warn("only the recorded events are drawn; with " + ProgramsOption.OPTION
                    + " the run's programs are started again for its packets");
        }
        return query.ladder(run, classpath::open, programs.launcher());
    }

    private void printEvidence(Path file, PrintWriter out) {
        Arguments.refuseIf(
                kernel || perfetto != null || pcap != null,
                "--kernel, --perfetto, --pcap",
                "are for a run, and " + file + " is not one");
        EvidenceOutput output = new EvidenceOutput(file, out);
        if (ladder) {
            output.ladder(filter.query());
        } else {
            output.events(filter.query(), json);
        }
    }

    private static void writeCapture(StoredRun run, BitSet nodes, long from, long until, OutputFile file)
            throws IOException {
        RecordedTraffic traffic = run.traffic()
                .orElseThrow(() -> new BadInputException(
                        "--pcap", "a run's folder holds no packets; 'replay --pcap' makes them again"));
        BitSet hosts = (BitSet) nodes.clone();
        run.file().scenario().topology().switches().forEach(node -> hosts.clear(node.id()));
        List<Observation.Capture> frames = RecordedCapture.of(traffic, hosts, from, until);
        try (PcapWriter writer = file.pcap(run.file().scenario().fabric())) {
            for (Observation.Capture frame : frames) {
                writer.write(frame);
            }
        }
    }

    private static void writeTrace(StoredRun run, EventQuery query, OutputFile file) throws IOException {
        Scenario scenario = run.file().scenario();
        Predicate<Event> wanted = query.wanted(run);
        try (Writer out = file.text()) {
            PerfettoWriter writer = new PerfettoWriter(out, scenario.fabric(), wanted);
            query.scan(run, writer::accept);
            writer.finish(run.ending().isPresent() ? Math.min(scenario.duration(), query.last()) : 0);
        }
    }
}
