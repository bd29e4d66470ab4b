package io.rdmasim.runner.page;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers a run's events, and draws the run in one file that needs no server. */
public final class Report implements Consumer<Event> {
    /** Beyond this many events an explanation takes long, and is left to {@code rdmasim explain}. */
    private static final int MOST_EXPLAINED = 2_000_000;

    /** Beyond this many events the hosts' connections are left out, because they would be most of the file. */
    private static final int MOST_FOR_CONNECTIONS = 200_000;

    private final Picture picture;
    private final long plannedDuration;
    private final long mostGathered = HeapBudget.eventsBesideModel();
    private long events;

    /** The events so far, or null once they have become too many to keep while the model runs. */
    private @Nullable Explainer gathered;

    /** Starts a report. {@code planned} is the scenario before any live command changed it. */
    public Report(Scenario planned) {
        picture = new Picture(planned);
        plannedDuration = planned.duration();
        gathered = new Explainer(planned.topology());
    }

    /** Returns the report of a run that has finished. */
    public static String of(RecordedRun run) {
        Report report = new Report(run.planned().scenario());
        RunSeries series = run.series(report);
        StringWriter html = new StringWriter();
        try {
            report.write(html, run.id(), run.file().scenario(), run.result(), run.total(), series, run::events);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return html.toString();
    }

    @Override
    public void accept(Event event) {
        picture.accept(event);
        events += Explainer.keeps(event) ? 1 : 0;
        if (events > mostGathered) {
            gathered = null;
        } else if (gathered != null) {
            gathered.accept(event);
        }
    }

    /** Writes the report. If the events were too many to keep, the explanation reads them again from {@code record}. */
    public void write(
            Writer out,
            String runId,
            Scenario scenario,
            RunResult result,
            Tally totals,
            RunSeries series,
            Supplier<Timeline> record)
            throws IOException {
        Optional<Explainer> explainer = explainer(scenario, record);
        Optional<Causes> causes = explainer.map(loaded -> new Causes(scenario, loaded));
        picture.shades().finish(totals, scenario.duration());
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("run", RunJson.finished(runId, scenario, plannedDuration, result));
        data.put("explanation", causes.map(Causes::summary).orElse(null));
        data.put("ladders", causes.map(Causes::ladders).orElse(Map.of()));
        data.put(
                "hosts",
                explainer
                        .filter(unused -> events <= MOST_FOR_CONNECTIONS)
                        .map(loaded -> connections(scenario, loaded.events()))
                        .orElse(null));
        data.put("fabric", FabricJson.of(scenario));
        data.put("picture", picture.json(series, scenario.duration()));
        data.put("frames", picture.shades().frames(scenario.duration()));
        Assets.writeFilled(out, page(), data);
    }

    private Optional<Explainer> explainer(Scenario scenario, Supplier<Timeline> record) {
        if (events > Math.min(MOST_EXPLAINED, HeapBudget.explainableEvents())) {
            return Optional.empty();
        }
        if (gathered != null) {
            return Optional.of(gathered);
        }
        try (Timeline timeline = record.get()) {
            return HeapBudget.load(timeline, scenario.topology());
        }
    }

    private static ConnectionLog.Found connections(Scenario scenario, List<Event> events) {
        ConnectionLog log = new ConnectionLog(scenario, node -> true);
        events.forEach(log);
        return log.found();
    }

    /** Returns the server's page without the parts that need a server. */
    private static String page() {
        return Assets.resource("index.html")
                .replace("live.js", "report.js")
                .replaceAll("(?s)<!-- live -->.*?<!-- /live -->", "");
    }
}
