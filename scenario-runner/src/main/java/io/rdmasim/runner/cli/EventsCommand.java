package io.rdmasim.runner.cli;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.TimelineReader;
import io.rdmasim.sim.observe.Observation;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "events", description = "Print the events in a run's folder.", sortOptions = false)
final class EventsCommand implements Runnable {
    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Option(names = "--node", paramLabel = "N", description = "Only this host or switch.")
    private @Nullable String node;

    @Option(names = "--type", paramLabel = "GLOB", description = "Only these types, as in 'connection.*'.")
    private String type = "*";

    @Option(names = "--from", paramLabel = "T", description = "From this simulated time.")
    private @Nullable String from;

    @Option(names = "--until", paramLabel = "T", description = "Up to this simulated time.")
    private @Nullable String until;

    @Option(names = "--json", description = "One JSON object a line.")
    private boolean json;

    @Option(names = "--kernel", description = "As the kernel prints its tracepoints; with --node, line for line.")
    private boolean kernel;

    @Override
    public void run() {
        if (json && kernel) {
            throw new BadInputException("--kernel", "cannot go with --json");
        }
        long first = Arguments.time("--from", from, 0);
        long last = Arguments.time("--until", until, Time.NEVER);
        Predicate<String> types = Glob.matcher(type);
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, UTF_8), 1 << 16));
        try (TimelineReader timeline = new TimelineReader(run)) {
            List<String> nodes = timeline.nodes();
            if (node != null && !nodes.contains(node)) {
                throw new BadInputException(
                        "--node", "the run has no node '" + node + "'" + Spelling.hint(node, nodes));
            }
            timeline.forEach(event -> {
                String name = nodes.get(event.node());
                if (event.time() >= first
                        && event.time() <= last
                        && (node == null || node.equals(name))
                        && types.test(event.type().name())) {
                    out.println(json ? asJson(event, name) : kernel ? asTrace(event, name) : asText(event, name));
                }
            });
        } catch (IOException e) {
            throw BadInputException.of(run.resolve(RunFolder.EVENTS_FILE), e);
        } finally {
            out.flush();
        }
    }

    private static String asJson(Observation.Occurrence event, String node) {
        Map<String, Object> line = new LinkedHashMap<>();
        line.put("time_ns", event.time() / NANOSECOND);
        line.put("node", node);
        line.put("type", event.type().name());
        line.putAll(event.fields());
        return Json.line(line);
    }

    private static String asText(Observation.Occurrence event, String node) {
        StringJoiner line = new StringJoiner(" ")
                .add(BigDecimal.valueOf(event.time() / NANOSECOND, 9).toPlainString())
                .add(node)
                .add(event.type().name());
        event.fields().forEach((name, value) -> line.add(name + "=" + value));
        return line.toString();
    }

    private String asTrace(Observation.Occurrence event, String name) {
        return (node == null ? name + " " : "")
                + BigDecimal.valueOf(event.time() / MICROSECOND, 6).toPlainString() + ": " + event.traceLine();
    }
}
