package io.rdmasim.runner.cli;

import io.rdmasim.analysis.explain.ConnectionStory;
import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.formats.run.PerfettoWriter;
import io.rdmasim.formats.run.RecordedCapture;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.local.replay.Connections;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "events", description = "Print a run's events, or write them for another tool.", sortOptions = false)
final class EventsCommand implements Callable<Integer> {
    @Mixin
    private RunArgument source;

    @Mixin
    private EventFilter filter;

    @Option(names = "--json", description = "One JSON object a line.")
    private boolean json;

    @Option(names = "--kernel", description = "As the kernel prints its tracepoints; with --node, line for line.")
    private boolean kernel;

    @Option(names = "--ladder", description = "Draw the --connection. Its hosts are executed again for their packets.")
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
            StoredRun run = argument.open();
            if (pcap != null) {
                Arguments.refuseIf(filter.narrowsToEvents(), "--pcap", "goes only with --node, --from and --until");
                writeCapture(run, filter.nodes(run), filter.from(), filter.until(), pcap);
            } else if (ladder) {
                draw(run).forEach(out::println);
            } else if (perfetto != null) {
                writeTrace(run, perfetto);
            } else {
                EventText text = new EventText(run.file().scenario().topology());
                boolean severalNodes = filter.nodes(run).cardinality() > 1;
                select(
                        run,
                        event -> out.println(
                                json
                                        ? Json.line(text.json(event))
                                        : kernel ? text.kernel(event, severalNodes) : text.plain(event)));
            }
        }
        return ExitStatus.OK;
    }

    static void writeCapture(StoredRun run, BitSet nodes, long from, long until, Path file) throws IOException {
        RecordedTraffic traffic = run.traffic()
                .orElseThrow(() -> new BadInputException(
                        "--pcap", "a run's folder holds no packets; 'replay --pcap' makes them again"));
        BitSet hosts = (BitSet) nodes.clone();
        run.file().scenario().topology().switches().forEach(node -> hosts.clear(node.id()));
        try (PcapWriter writer = Arguments.pcap(file, run.file().scenario().fabric())) {
            for (Observation.Capture frame : RecordedCapture.of(traffic, hosts, from, until)) {
                writer.write(frame);
            }
        }
    }

    private void select(StoredRun run, Consumer<Occurrence> taker) {
        Predicate<Occurrence> wanted =
                filter.story(run).map(story -> filter.over(run).and(story)).orElseGet(() -> filter.over(run));
        long until = filter.until();
        try (Timeline events = run.events()) {
            for (Occurrence event = events.next(); event != null && event.time() <= until; event = events.next()) {
                if (wanted.test(event)) {
                    taker.accept(event);
                }
            }
        }
    }

    private List<String> draw(StoredRun run) {
        ConnectionStory story = filter.story(run)
                .orElseThrow(() -> new BadInputException("--ladder", "needs --connection, as in --connection h9/3"));
        Ladder drawing = new Ladder(story, new EventText(run.file().scenario().topology())::name);
        if (run.obstacle().isPresent()) {
            Rdmasim.warn(run.obstacle().get() + ", so only its recorded events are drawn");
            select(run, drawing);
        } else {
            Connections.traced(run, run.executable(classpath::open), story, Time.plus(filter.until(), 1)).stream()
                    .filter(filter.over(run))
                    .forEach(drawing);
        }
        return drawing.lines();
    }

    private void writeTrace(StoredRun run, Path file) throws IOException {
        try (PerfettoWriter writer =
                new PerfettoWriter(Arguments.text(file), run.file().scenario().topology())) {
            select(run, event -> {
                try {
                    writer.write(event);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
