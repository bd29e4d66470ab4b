package io.rdmasim.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** What long links change: storms under each timing, as the range over some seeds. */
final class TimingModels {
    private static final List<String> METRICS =
            List.of("connections.up", "connections.lost", "connections.failed", "recovery.p50_s", "recovery.p99_s");

    private static final List<String> TIMINGS = List.of("wire", "coarse", "distributed");

    private TimingModels() {}

    static void compare(Product product) throws IOException, InterruptedException {
        System.out.printf(
                "%n| Storm | Timing | Passed | %s |%n|---|---|%s%n",
                String.join(" | ", METRICS), "--:|".repeat(METRICS.size() + 1));
        compare(product, "small-storm", "1-10");
        compare(product, "sdp-storm", "1-5");
        compare(product, "reconnect-storm", "1-3");
    }

    private static void compare(Product product, String storm, String seeds) throws IOException, InterruptedException {
        JsonNode sweep = Json.read(product.output(
                "sweep",
                "scenarios/" + storm + ".yaml",
                "--seeds",
                seeds,
                "--vary",
                "fabric.timing=" + String.join(",", TIMINGS),
                "--json"));
        for (String timing : TIMINGS) {
            List<JsonNode> runs = StreamSupport.stream(sweep.required("runs").spliterator(), false)
                    .filter(run -> run.required("params")
                            .required("fabric.timing")
                            .asText()
                            .equals(timing))
                    .toList();
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %d of %d | %s |%n",
                    storm,
                    timing,
                    runs.stream()
                            .filter(run -> run.required("passed").asBoolean())
                            .count(),
                    runs.size(),
                    METRICS.stream().map(metric -> range(runs, metric)).collect(Collectors.joining(" | ")));
        }
    }

    private static String range(List<JsonNode> runs, String metric) {
        DoubleSummaryStatistics values = runs.stream()
                .mapToDouble(run -> run.required("metrics").required(metric).asDouble())
                .summaryStatistics();
        String format = metric.endsWith("_s") ? "%.2f" : "%,.0f";
        return Stream.of(values.getMin(), values.getMax())
                .map(value -> String.format(Locale.ROOT, format, value))
                .distinct()
                .collect(Collectors.joining(" to "));
    }
}
