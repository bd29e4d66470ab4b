package io.rdmasim.runner.page;

import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.wire.CmRej;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Gathers what the page and the report draw of a run besides its series: the map, and what the apps print. */
public final class Picture implements Consumer<Event> {
    private final NodeStates states = new NodeStates();
    private final MapShades shades;
    private final PrintedLines printed;
    private final Map<Integer, String> rejectReasons = new TreeMap<>();

    public Picture(Scenario scenario) {
        shades = new MapShades(scenario);
        printed = new PrintedLines(scenario);
    }

    public MapShades shades() {
        return shades;
    }

    @Override
    public void accept(Event event) {
        states.accept(event);
        shades.accept(event);
        if (event instanceof AppEvent.Print print) {
            printed.add(print);
        } else if (event instanceof IbCmEvent.RejSent reject) {
            rejectReasons.computeIfAbsent(reject.reason(), CmRej::describe);
        }
    }

    /** Returns a copy of the picture, with the series. Both must have been given every event before {@code reached}. */
    public Map<String, Object> json(RunSeries series, long reached) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("reached_s", Time.toSeconds(reached));
        json.put("series", series.json(reached));
        json.put("reject_reasons", new TreeMap<>(rejectReasons));
        json.put("spans", states.json());
        json.put("abridged", states.isAbridged());
        shades.addTo(json, reached);
        json.put("output", printed.output());
        return json;
    }
}
