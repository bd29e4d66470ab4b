package io.rdmasim.runner.cli;

import io.rdmasim.analysis.Metrics;
import io.rdmasim.local.search.Sweep;
import io.rdmasim.runner.page.Assets;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sweep as one page that needs no server. {@code sweep.js} draws it. */
record SweepPage(SweepReport report, List<String> shown) {
    /** Metrics that were not asked for are added to the page's list while all together have no more values than this. */
    private static final long MOST_VALUES = 500_000;

    /** How many failures the page lists with their commands. */
    private static final int MOST_FAILURES = 200;

    void write(Writer out) throws IOException {
        Sweep sweep = report.sweep();
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("name", report.name());
        data.put("paths", sweep.variants().get(0).params().keySet());
        data.put(
                "seeds",
                sweep.variants().get(0).runs().stream()
                        .map(run -> String.valueOf(run.seed()))
                        .toList());
        data.put("shown", shown);
        List<String> metrics = Stream.concat(
                        shown.stream(),
                        sweep.metrics().stream()
                                .filter(this::differs)
                                .limit(MOST_VALUES / sweep.runs().count()))
                .distinct()
                .toList();
        data.put("better_high", metrics.stream().filter(Metrics::isBetterHigh).toList());
        data.put(
                "variants",
                sweep.variants().stream().map(variant -> json(variant, metrics)).toList());
        data.put(
                "failures",
                IntStream.range(0, sweep.variants().size())
                        .boxed()
                        .flatMap(this::failuresOf)
                        .limit(MOST_FAILURES)
                        .toList());
        Assets.write(out, "sweep.html", data);
    }

    private boolean differs(String metric) {
        return report.sweep()
                .runs()
                .filter(run -> run.trial().result() != null)
                .map(run -> run.valueOf(metric))
                .distinct()
                .skip(1)
                .findAny()
                .isPresent();
    }

    private Stream<Map<String, Object>> failuresOf(int index) {
        Sweep.Variant variant = report.sweep().variants().get(index);
        return variant.runs().stream()
                .filter(run -> !run.trial().passed())
                .map(run -> new TreeMap<>(Map.of(
                        "variant",
                        index,
                        "seed",
                        String.valueOf(run.seed()),
                        "cause",
                        run.trial().failure(),
                        "command",
                        report.commandOf(variant, run))));
    }

    private static Map<String, Object> json(Sweep.Variant variant, List<String> metrics) {
        Map<String, Object> spreads = new LinkedHashMap<>();
        for (String metric : metrics) {
            DoubleSummaryStatistics values = variant.of(metric);
            if (values.getCount() > 0) {
                List<@Nullable Double> bySeed = new ArrayList<>();
                variant.runs().forEach(run -> bySeed.add(run.trial().result() == null ? null : run.valueOf(metric)));
                spreads.put(
                        metric,
                        new TreeMap<>(Map.of(
                                "mean", values.getAverage(), "worst", variant.worst(metric), "by_seed", bySeed)));
            }
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("values", variant.params().values());
        json.put(
                "passed",
                variant.runs().stream().map(run -> run.trial().passed()).toList());
        json.put("findings", SweepTable.findings(variant));
        json.put("metrics", spreads);
        return json;
    }
}
