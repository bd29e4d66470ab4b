package io.rdmasim.runner.cli;

import io.rdmasim.formats.Printable;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.search.Sweep;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a sweep prints: each failure with the command that repeats it, and then a row for each variant.
 *
 * @param metrics the table's columns
 */
record SweepTable(SweepReport report, List<String> metrics) {
    private static final List<String> USUAL = List.of(
            "connections.lost",
            "connections.failed",
            "recovery.p50_s",
            "recovery.p99_s",
            "cm.req.peak_per_s",
            "nvme.io_stall.max_s");
    private static final List<String> USUAL_OF_APPS = List.of("bytes_per_s", "latency.p99_s");
    private static final int MOST_COLUMNS = 6;

    /**
     * Chooses the columns for a user who has not: the metrics whose expectations were broken, and then the other expected and
     * the usual ones, unless they are 0 in every run.
     */
    static List<String> usualMetrics(Sweep sweep, ScenarioFile file) {
        Set<String> known = sweep.metrics();
        List<String> expected = file.expectations().stream()
                .map(expectation -> expectation.nameIn(known))
                .toList();
        Stream<String> broken = Stream.concat(expected.stream(), known.stream())
                .filter(metric -> sweep.runs().anyMatch(run -> run.trial().breaksExpectationOf(metric)));
        Stream<String> ofApps = file.scenario().apps().stream()
                .flatMap(app -> USUAL_OF_APPS.stream().map(metric -> "apps." + app.name() + "." + metric));
        Stream<String> others = Stream.of(expected.stream(), USUAL.stream(), ofApps)
                .flatMap(Function.identity())
                .filter(metric -> sweep.runs().anyMatch(run -> run.valueOf(metric) > 0));
        return Stream.concat(broken, others)
                .filter(metric -> !metric.startsWith("findings."))
                .distinct()
                .limit(MOST_COLUMNS)
                .toList();
    }

    List<String> lines() {
        List<Sweep.Variant> variants = report.sweep().variants();
        List<String> lines = new ArrayList<>();
        List<List<String>> rows = new ArrayList<>();
        rows.add(
                SweepReport.joined(variants.get(0).params().keySet(), List.of("passed"), metrics, List.of("findings")));
        for (Sweep.Variant variant : variants) {
            variant.runs().stream()
                    .filter(run -> !run.trial().passed())
                    .forEach(run -> lines.addAll(List.of(
                            "FAILED: " + Printable.of(run.trial().failure()),
                            "  " + report.commandOf(variant, run),
                            "")));
            rows.add(SweepReport.joined(
                    variant.params().values(),
                    List.of(variant.passed() + "/" + variant.runs().size()),
                    metrics.stream().map(metric -> cell(variant, metric)).toList(),
                    List.of(findings(variant))));
        }
        lines.add("Each metric is its mean over the seeds, with its worst value in brackets if that differs.");
        lines.addAll(Columns.of(rows));
        return lines;
    }

    /** Says on how many seeds each kind of finding occurred. */
    static String findings(Sweep.Variant variant) {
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

    private static String cell(Sweep.Variant variant, String metric) {
        DoubleSummaryStatistics values = variant.of(metric);
        if (values.getCount() == 0) {
            return "-";
        }
        String mean = Figures.of(values.getAverage());
        String worst = Figures.of(variant.worst(metric));
        return mean.equals(worst) ? mean : mean + " (" + worst + ")";
    }
}
