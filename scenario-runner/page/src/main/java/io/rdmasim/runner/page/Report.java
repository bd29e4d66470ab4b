package io.rdmasim.runner.page;


import io.rdmasim.analysis.RunOverview;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Gathers a run's events, and writes their overview as one file that needs no server. */
public final class Report implements Consumer<Event> {
    /** Beyond this many events an explanation takes long, and is left to {@code rdmasim explain}. */
    private static final int MOST_EXPLAINED = 2_000_000;

    private final RunOverview overview;
    private long events;

    public Report(Scenario scenario) {
        overview = new RunOverview(scenario);
    }

    @Override
    public void accept(Event event) {
        overview.accept(event);
        events += Explainer.keeps(event) ? 1 : 0;
    }

    /**
     * Writes the report. The explanation reads the events again from {@code record}, because keeping them during the run would take memory from the model.
     */
    public void write(
            Writer out, String runId, Scenario scenario, RunResult result, Tally tally, Supplier<Timeline> record)
            throws IOException {
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("run", RunJson.finished(runId, scenario, result));
        data.put("explanation", explanation(scenario, record).orElse(null));
        data.put("fabric", RunOverview.fabric(scenario.topology()));
        Map<String, Object> drawn = overview.json(scenario.duration());
        drawn.put("load", meanLoad(scenario, tally));
        data.put("picture", drawn);
        Assets.writeFilled(out, page(), data);
    }

    private Optional<Map<String, Object>> explanation(Scenario scenario, Supplier<Timeline> record) {
        if (events > Math.min(MOST_EXPLAINED, HeapBudget.explainableEvents())) {
            return Optional.empty();
        }
        try (Timeline timeline = record.get()) {
            return HeapBudget.explain(timeline, scenario.topology(), node -> true)
                    .map(ExplanationReport::json);
        }
    }

    /** Returns the server's page without the parts that need a server. */
    private static String page() {
        return Assets.resource("index.html")
                .replace("live.js", "report.js")
                .replaceAll("(?s)<!-- live -->.*?<!-- /live -->", "");
    }

    /** Returns each node's mean sending rate over the whole run, in bytes a second. */
    public static long[] meanLoad(Scenario scenario, Tally tally) {
        return IntStream.range(0, scenario.topology().nodes().size())
                .mapToLong(node ->
                        Math.round(tally.sentBytes().getOrDefault(node, 0L) / Time.toSeconds(scenario.duration())))
                .toArray();
    }
}
