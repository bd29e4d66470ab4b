package io.rdmasim.local.search;

import io.rdmasim.analysis.Metrics;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The runs of every variant of a scenario with every seed. */
public record Sweep(List<Variant> variants) {
    /** One run. */
    public record Run(long seed, Trial trial) {
        /** A counter that never moved may be left out of the metrics, and counts as 0. */
        public double valueOf(String metric) {
            return trial.metrics().getOrDefault(metric, 0).doubleValue();
        }
    }

    /** The runs of one point of the grid. {@code params} are values by path. */
    public record Variant(Map<String, String> params, List<Run> runs) {
        public List<String> overrides() {
            return overridesOf(params);
        }

        public long passed() {
            return runs.stream().filter(run -> run.trial.passed()).count();
        }

        /**
         * Returns a metric's worst value over the runs that have a result. That is its greatest, or its least if more is better. If only the other
         * extreme breaks an expectation, that one is the worst.
         */
        public double worst(String metric) {
            DoubleSummaryStatistics values = of(metric);
            double usual = Metrics.isBetterHigh(metric) ? values.getMin() : values.getMax();
            double other = Metrics.isBetterHigh(metric) ? values.getMax() : values.getMin();
            Set<Double> broken = runs.stream()
                    .filter(run -> run.trial.breaksExpectationOf(metric))
                    .map(run -> run.valueOf(metric))
                    .collect(Collectors.toSet());
            return broken.contains(other) && !broken.contains(usual) ? other : usual;
        }

        /** Summarizes a metric over the runs that have a result. */
        public DoubleSummaryStatistics of(String metric) {
            return runs.stream()
                    .filter(run -> run.trial.result() != null)
                    .mapToDouble(run -> run.valueOf(metric))
                    .summaryStatistics();
        }
    }

    public Stream<Run> runs() {
        return variants.stream().flatMap(variant -> variant.runs.stream());
    }

    /** Returns the name of every metric that any run has. */
    public SortedSet<String> metrics() {
        return runs().flatMap(run -> run.trial.metrics().keySet().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Returns every combination of the paths' values, with the last path changing fastest. */
    public static List<Map<String, String>> grid(Map<String, List<String>> axes) {
        List<Map<String, String>> points = List.of(Map.of());
        for (Map.Entry<String, List<String>> axis : axes.entrySet()) {
            points = points.stream()
                    .flatMap(point -> axis.getValue().stream().map(value -> {
                        Map<String, String> longer = new LinkedHashMap<>(point);
                        longer.put(axis.getKey(), value);
                        return longer;
                    }))
                    .toList();
        }
        return points;
    }

    public static List<String> overridesOf(Map<String, String> params) {
        return params.entrySet().stream()
                .map(param -> param.getKey() + "=" + param.getValue())
                .toList();
    }

    /**
     * Runs a sweep. {@code load} reads the scenario with the given overrides. {@code onRun} is called from any thread
     * as each run ends.
     */
    public static Sweep run(
            List<Map<String, String>> grid,
            List<Long> seeds,
            Function<List<String>, ScenarioFile> load,
            int threads,
            Runnable onRun) {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<List<CompletableFuture<Run>>> pending = grid.stream()
                    .map(params -> seeds.stream()
                            .map(seed -> CompletableFuture.supplyAsync(
                                    () -> {
                                        Trial trial = Trial.of(load.apply(
                                                Stream.concat(overridesOf(params).stream(), Stream.of("seed=" + seed))
                                                        .toList()));
                                        onRun.run();
                                        return new Run(seed, trial);
                                    },
                                    pool))
                            .toList())
                    .toList();
            return new Sweep(IntStream.range(0, grid.size())
                    .mapToObj(index -> new Variant(
                            grid.get(index),
                            pending.get(index).stream()
                                    .map(CompletableFuture::join)
                                    .toList()))
                    .toList());
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            pool.shutdownNow();
        }
    }

    public boolean passed() {
        return variants.stream().allMatch(variant -> variant.passed() == variant.runs.size());
    }
}
