package io.rdmasim.runner.cli;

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
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.BiFunction;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * Every run of a sweep as JSON, as CSV and as JUnit's XML.
 *
 * @param command gives the command that repeats a run, from its seed and overrides
 */
record SweepReport(Sweep sweep, String name, BiFunction<Long, List<String>, String> command) {

    Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put(
                "runs",
                sweep.variants().stream()
                        .flatMap(variant -> variant.runs().stream().map(run -> json(variant, run)))
                        .toList());
        SortedSet<String> metrics = sweep.metrics();
        json.put(
                "variants",
                sweep.variants().stream().map(variant -> json(variant, metrics)).toList());
        return json;
    }

    void writeCsv(Writer out) throws IOException {
        SortedSet<String> metrics = sweep.metrics();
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

    private static Map<String, Object> json(Sweep.Variant variant, Set<String> metrics) {
        Map<String, Object> aggregates = new TreeMap<>();
        for (String metric : metrics) {
            DoubleSummaryStatistics values = variant.of(metric);
            if (values.getCount() > 0) {
                aggregates.put(
                        metric,
                        new TreeMap<>(Map.of(
                                "min",
                                values.getMin(),
                                "mean",
                                values.getAverage(),
                                "max",
                                values.getMax(),
                                "worst",
                                variant.worst(metric))));
            }
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("params", variant.params());
        json.put("runs", variant.runs().size());
        json.put("passed", variant.passed());
        json.put("metrics", aggregates);
        return json;
    }

    String commandOf(Sweep.Variant variant, Sweep.Run run) {
        return command.apply(run.seed(), variant.overrides());
    }

    @SafeVarargs
    static List<String> joined(Collection<String>... parts) {
        List<String> all = new ArrayList<>();
        for (Collection<String> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
