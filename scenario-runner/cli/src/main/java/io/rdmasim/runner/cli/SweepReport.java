package io.rdmasim.runner.cli;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.Csv;
import io.rdmasim.formats.Printable;
import io.rdmasim.formats.run.FindingJson;
import io.rdmasim.local.search.Sweep;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * A sweep as a table, as JSON, as CSV and as JUnit's XML.
 *
 * @param command gives the command that repeats a run, from its seed and overrides
 */
record SweepReport(Sweep sweep, String name, BiFunction<Long, List<String>, String> command) {
    private static final List<String> USUAL =
            List.of("connections.lost", "connections.failed", "recovery.p50_s", "recovery.p99_s", "cm.req.peak_per_s");
    private static final int MOST_COLUMNS = 6;

    /**
     * Returns the table. If no metrics are {@code chosen}, it shows the usual ones and those with expectations, unless
     * they are 0 in every run.
     */
    List<String> lines(List<String> chosen, List<Expectation> expectations) {
        List<String> metrics = !chosen.isEmpty()
                ? chosen
                : Stream.concat(expectations.stream().map(Expectation::metric), USUAL.stream())
                        .distinct()
                        .filter(metric -> !metric.startsWith("findings.")
                                && sweep.variants().stream()
                                        .anyMatch(variant -> variant.of(metric).getMax() > 0))
                        .limit(MOST_COLUMNS)
                        .toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(joined(sweep.variants().get(0).params().keySet(), List.of("passed"), metrics, List.of("findings")));
        for (Sweep.Variant variant : sweep.variants()) {
            rows.add(joined(
                    variant.params().values(),
                    List.of(variant.passed() + "/" + variant.runs().size()),
                    metrics.stream().map(metric -> spread(variant.of(metric))).toList(),
                    List.of(findings(variant))));
        }
        List<String> lines = new ArrayList<>(Columns.of(rows));
        lines.add("(each metric is its mean over the seeds, and its greatest if that differs)");
        for (Sweep.Variant variant : sweep.variants()) {
            variant.runs().stream()
                    .filter(run -> !run.trial().passed())
                    .forEach(run -> lines.addAll(List.of(
                            "", "FAILED: " + Printable.of(run.trial().failure()), "  " + commandOf(variant, run))));
        }
        return lines;
    }

    Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put(
                "runs",
                sweep.variants().stream()
                        .flatMap(variant -> variant.runs().stream().map(run -> json(variant, run)))
                        .toList());
        json.put("variants", sweep.variants().stream().map(this::json).toList());
        return json;
    }

    void writeCsv(Writer out) throws IOException {
        SortedSet<String> metrics = metrics();
        Csv.writeRow(
                out,
                joined(
                        List.of("seed"),
                        sweep.variants().get(0).params().keySet(),
                        List.of("passed", "digest"),
                        metrics));
        for (Sweep.Variant variant : sweep.variants()) {
            for (Sweep.Run run : variant.runs()) {
                RunResult result = run.trial().result();
                Csv.writeRow(
                        out,
                        joined(
                                List.of(String.valueOf(run.seed())),
                                variant.params().values(),
                                List.of(String.valueOf(run.trial().passed()), result == null ? "" : result.digest()),
                                metrics.stream()
                                        .map(metric -> result == null
                                                ? ""
                                                : String.valueOf(
                                                        result.metrics().getOrDefault(metric, 0)))
                                        .toList()));
            }
        }
    }

    void writeJunit(Writer out) throws XMLStreamException {
        XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
        xml.writeStartDocument("UTF-8", "1.0");
        xml.writeStartElement("testsuites");
        for (Sweep.Variant variant : sweep.variants()) {
            String suite = Printable.of(String.join(" ", joined(List.of(name), variant.overrides())));
            xml.writeCharacters("\n");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", suite);
            xml.writeAttribute("tests", String.valueOf(variant.runs().size()));
            xml.writeAttribute("failures", String.valueOf(variant.runs().size() - variant.passed()));
            for (Sweep.Run run : variant.runs()) {
                xml.writeCharacters("\n");
                xml.writeStartElement("testcase");
                xml.writeAttribute("classname", suite);
                xml.writeAttribute("name", "seed " + run.seed());
                if (!run.trial().passed()) {
                    xml.writeStartElement("failure");
                    xml.writeAttribute("message", Printable.of(run.trial().failure()));
                    xml.writeCharacters(Printable.of(commandOf(variant, run)));
                    xml.writeEndElement();
                }
                xml.writeEndElement();
            }
            xml.writeEndElement();
        }
        xml.writeEndDocument();
        xml.flush();
    }

    private Map<String, Object> json(Sweep.Variant variant, Sweep.Run run) {
        RunResult result = run.trial().result();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("seed", run.seed());
        json.put("params", variant.params());
        json.put("passed", run.trial().passed());
        json.put("digest", result == null ? "" : result.digest());
        json.put("metrics", run.trial().metrics());
        json.put(
                "findings", run.trial().findings().stream().map(FindingJson::of).toList());
        json.put("failure", run.trial().failure());
        json.put("command", commandOf(variant, run));
        return json;
    }

    private Map<String, Object> json(Sweep.Variant variant) {
        Map<String, Object> aggregates = new TreeMap<>();
        for (String metric : metrics()) {
            DoubleSummaryStatistics values = variant.of(metric);
            if (values.getCount() > 0) {
                aggregates.put(
                        metric,
                        new TreeMap<>(
                                Map.of("min", values.getMin(), "mean", values.getAverage(), "max", values.getMax())));
            }
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("params", variant.params());
        json.put("runs", variant.runs().size());
        json.put("passed", variant.passed());
        json.put("metrics", aggregates);
        return json;
    }

    private SortedSet<String> metrics() {
        return sweep.variants().stream()
                .flatMap(variant -> variant.runs().stream())
                .flatMap(run -> run.trial().metrics().keySet().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private String commandOf(Sweep.Variant variant, Sweep.Run run) {
        return command.apply(run.seed(), variant.overrides());
    }

    private static String findings(Sweep.Variant variant) {
        Map<String, Long> seeds = variant.runs().stream()
                .flatMap(run -> run.trial().findings().stream())
                .collect(Collectors.groupingBy(
                        finding -> finding.kind().toString(), TreeMap::new, Collectors.counting()));
        return seeds.isEmpty()
                ? "-"
                : seeds.entrySet().stream()
                        .map(kind -> kind.getKey() + " on " + kind.getValue())
                        .collect(Collectors.joining(", "));
    }

    private static String spread(DoubleSummaryStatistics values) {
        return values.getCount() == 0
                ? "-"
                : Figures.of(values.getAverage())
                        + (values.getMin() == values.getMax() ? "" : " (" + Figures.of(values.getMax()) + ")");
    }

    @SafeVarargs
    private static List<String> joined(Collection<String>... parts) {
        List<String> all = new ArrayList<>();
        for (Collection<String> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
