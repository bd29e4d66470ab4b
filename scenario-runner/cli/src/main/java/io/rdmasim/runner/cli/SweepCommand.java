package io.rdmasim.runner.cli;

import io.rdmasim.formats.Json;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.search.Sweep;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "sweep",
        description = "Run many seeds and settings of a scenario, and compare them.",
        sortOptions = false)
final class SweepCommand implements Callable<Integer> {
    private static final int MAX_RUNS = 100_000;
    private static final Pattern SEEDS = Pattern.compile("\\s*(\\d{1,18})\\s*(?:-\\s*(\\d{1,18})\\s*)?");

    @Mixin
    private ScenarioOptions scenario;

    @Option(
            names = "--seeds",
            paramLabel = "A-B",
            description = "The seeds, as in 1-50 or 3,7-9 (default the scenario's).")
    private @Nullable String seeds;

    @Option(names = "--vary", paramLabel = "PATH=V1,V2", description = "Run each of these values; several make a grid.")
    private List<String> axes = new ArrayList<>();

    @Option(names = "--metric", paramLabel = "NAME", split = ",", description = "The table's columns.")
    private List<String> metrics = new ArrayList<>();

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Runs at a time (default one for each core), as far as they fit the heap.")
    private int threads = Runtime.getRuntime().availableProcessors();

    @Option(names = "--json", description = "Print every run as JSON, in place of the table.")
    private boolean json;

    @Option(names = "--csv", paramLabel = "FILE", description = "Write every run's metrics.")
    private @Nullable Path csv;

    @Option(names = "--junit", paramLabel = "FILE", description = "Write each run as a JUnit test case.")
    private @Nullable Path junit;

    @Option(names = "--report", paramLabel = "FILE", description = "Draw the comparison in one HTML file.")
    private @Nullable Path html;

    @Mixin
    private ProgramsOption programs;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException, XMLStreamException {
        Arguments.refuseIf(threads < 1, "--threads", "must be at least 1");
        Arguments.refuseIf(seeds != null && scenario.hasSeed(), "--seed", "cannot go with --seeds");
        Map<String, List<String>> varied = axes();
        Arguments.refuseIf(
                varied.values().stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b) > MAX_RUNS,
                "--vary",
                "gives more than " + MAX_RUNS + " runs");
        List<Map<String, String>> grid = Sweep.grid(varied);
        // Every variant is read before any runs, so that a mistake costs no time.
        List<ScenarioFile> files = grid.stream()
                .map(params -> scenario.load(Sweep.overridesOf(params)))
                .toList();
        files.forEach(ScenarioFile::requireOwnManager);
        files.forEach(file -> programs.require(file, scenario.file().toString()));
        files.forEach(file -> Arguments.requireHeapFor(file, scenario.file().toString()));
        files.stream().flatMap(file -> file.warnings().stream()).distinct().forEach(Rdmasim::warn);
        metrics.forEach(metric -> Arguments.requireMetric(files.get(0), metric));
        List<Long> chosen = seeds == null ? List.of(files.get(0).scenario().seed()) : seeds(seeds);
        long total = (long) chosen.size() * grid.size();
        Arguments.refuseIf(total > MAX_RUNS, "--seeds", "gives " + total + " runs, and the limit is " + MAX_RUNS);
        Outputs outputs = new Outputs(command, scenario.inputs());
        OutputFile table = outputs.replacing("--csv", csv, ".csv");
        OutputFile cases = outputs.replacing("--junit", junit, ".xml");
        OutputFile page = outputs.replacing("--report", html, ".html");
        int atOnce = files.stream().mapToInt(Arguments::runsThatFit).reduce(threads, Math::min);
        Sweep sweep = Sweep.run(
                grid,
                chosen,
                overrides -> scenario.load(overrides).allowing(programs.launcher()),
                atOnce,
                progress(total));
        SweepReport report = new SweepReport(
                sweep,
                String.valueOf(scenario.file().getFileName()),
                (seed, overrides) -> scenario.runCommand(seed, overrides, programs));
        List<String> shown = metrics.isEmpty() ? SweepTable.usualMetrics(sweep, files.get(0)) : metrics;
        if (page != null) {
            try (Writer pageOut = page.text()) {
                new SweepPage(report, shown).write(pageOut);
            }
        }
        try (Writer tableOut = table == null ? Writer.nullWriter() : table.text();
                Writer casesOut = cases == null ? Writer.nullWriter() : cases.text();
                PrintWriter out = Arguments.standardOutput()) {
            report.writeCsv(tableOut);
            report.writeJunit(casesOut);
            (json ? List.of(Json.pretty(report.json())) : new SweepTable(report, shown).lines()).forEach(out::println);
            return sweep.passed() ? ExitStatus.OK : ExitStatus.FAILED;
        }
    }

    private static Runnable progress(long total) {
        ProgressLine line = new ProgressLine();
        AtomicLong done = new AtomicLong();
        return () -> {
            long count = done.incrementAndGet();
            line.show(() -> count + " of " + total + " runs");
            if (count == total) {
                line.clear();
            }
        };
    }

    private Map<String, List<String>> axes() {
        Map<String, List<String>> values = new LinkedHashMap<>();
        for (String axis : axes) {
            String[] sides = axis.split("=", 2);
            Arguments.refuseIf(
                    sides.length < 2 || sides[0].isBlank(),
                    "--vary " + axis,
                    "expected PATH=V1,V2, as in apps.client.reconnect.jitter=0,full");
            Arguments.refuseIf(sides[0].strip().equals("seed"), "--vary " + axis, "give seeds with --seeds");
            Arguments.refuseIf(
                    values.put(sides[0].strip(), split(sides[1])) != null,
                    "--vary " + axis,
                    "this path is varied twice");
        }
        return values;
    }

    /** Splits a list of values at the commas that are outside brackets and braces. */
    private static List<String> split(String list) {
        List<String> values = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (int at = 0; at < list.length(); at++) {
            char letter = list.charAt(at);
            depth += letter == '[' || letter == '{' ? 1 : letter == ']' || letter == '}' ? -1 : 0;
            if (letter == ',' && depth == 0) {
                values.add(list.substring(start, at).strip());
                start = at + 1;
            }
        }
        values.add(list.substring(start).strip());
        return values;
    }

    private static List<Long> seeds(String text) {
        return Stream.of(text.split(",", -1))
                .flatMap(range -> {
                    Matcher bounds = SEEDS.matcher(range);
                    Arguments.refuseIf(
                            !bounds.matches(), "--seeds", "'" + range + "' is not a seed or a range such as 1-50");
                    long first = Long.parseLong(bounds.group(1));
                    long last = bounds.group(2) == null ? first : Long.parseLong(bounds.group(2));
                    Arguments.refuseIf(last < first, "--seeds", "the range '" + range + "' runs backwards");
                    Arguments.refuseIf(
                            last - first >= MAX_RUNS,
                            "--seeds",
                            "'" + range + "' is more than the limit of " + MAX_RUNS + " runs");
                    return LongStream.rangeClosed(first, last).boxed();
                })
                .distinct()
                .toList();
    }
}
