package io.rdmasim.runner.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.RunOverview;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Gathers a run's events, and writes their overview as one file that needs no server. */
public final class Report implements Consumer<Event> {
    /** Beyond this many events an explanation takes long, and is left to {@code rdmasim explain}. */
    private static final int MOST_EXPLAINED = 2_000_000;

    /** The tag after which the run's data is inserted into the page. */
    private static final String DATA = "<script type=\"application/json\" id=\"data\">";

    private static final String WEB = "/META-INF/resources/";
    private static final Pattern ASSET =
            Pattern.compile("<link rel=\"stylesheet\" href=\"([^\"]+)\">|<script src=\"([^\"]+)\"></script>");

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
        String page = page();
        int cut = page.indexOf(DATA) + DATA.length();
        out.write(page, 0, cut);
        Json.embed(out, data);
        out.write(page, cut, page.length() - cut);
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

    /** Returns the page with its styles and scripts inlined, and with an empty element for the data. */
    private static String page() {
        String page = resource("index.html")
                .replace("live.js", "report.js")
                .replaceAll("(?s)<!-- live -->.*?<!-- /live -->", "");
        return ASSET.matcher(page)
                .replaceAll(asset -> Matcher.quoteReplacement(
                        asset.group(1) != null
                                ? "<style>" + resource(asset.group(1)) + "</style>"
                                : (asset.group(2).equals("report.js") ? DATA + "</script>" : "") + "<script>"
                                        + resource(asset.group(2)) + "</script>"));
    }

    /** Returns each node's mean sending rate over the whole run, in bytes a second. */
    public static long[] meanLoad(Scenario scenario, Tally tally) {
        return IntStream.range(0, scenario.topology().nodes().size())
                .mapToLong(node ->
                        Math.round(tally.sentBytes().getOrDefault(node, 0L) / Time.toSeconds(scenario.duration())))
                .toArray();
    }

    private static String resource(String name) {
        try (InputStream in = requireNonNull(Report.class.getResourceAsStream(WEB + name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
