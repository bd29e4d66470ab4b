package io.rdmasim.runner.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.Picture;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Json;
import io.rdmasim.sim.observe.Observation.Occurrence;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gathers a run's events, and writes its picture as one file that needs no server. */
public final class Report implements Consumer<Occurrence> {
    /** An explanation needs all events in memory. Beyond this many it is left to {@code rdmasim explain}. */
    private static final int MOST_EXPLAINED = 2_000_000;

    private static final String WEB = "/META-INF/resources/";
    private static final Pattern ASSET =
            Pattern.compile("<link rel=\"stylesheet\" href=\"([^\"]+)\">|<script src=\"([^\"]+)\"></script>");

    private final Picture picture;
    private @Nullable Explainer explainer;
    private long events;

    public Report(Scenario scenario) {
        picture = new Picture(scenario);
        explainer = new Explainer(scenario.topology());
    }

    @Override
    public void accept(Occurrence event) {
        picture.accept(event);
        explainer = event.type().isNotable() && ++events > MOST_EXPLAINED ? null : explainer;
        if (explainer != null) {
            explainer.accept(event);
        }
    }

    public String html(String runId, Scenario scenario, RunResult result, Tally tally) {
        Map<String, Object> drawn = picture.json(scenario.duration());
        drawn.put("load", meanLoad(scenario, tally));
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("run", RunJson.finished(runId, scenario, result));
        data.put("fabric", Picture.fabric(scenario.topology()));
        data.put("picture", drawn);
        data.put("explanation", explainer == null ? null : ExplanationReport.json(explainer.explain(node -> true)));
        // Names come from files, and none may end the element that holds them.
        String json = Json.line(data).replace("<", "\\u003c");
        String page = resource("index.html")
                .replace("live.js", "report.js")
                .replaceAll("(?s)<!-- live -->.*?<!-- /live -->", "");
        return ASSET.matcher(page)
                .replaceAll(asset -> Matcher.quoteReplacement(
                        asset.group(1) != null
                                ? "<style>" + resource(asset.group(1)) + "</style>"
                                : (asset.group(2).equals("report.js")
                                                ? "<script type=\"application/json\" id=\"data\">" + json + "</script>"
                                                : "")
                                        + "<script>" + resource(asset.group(2)) + "</script>"));
    }

    /** The bytes that each node sent in a second, over the whole run. */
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
