package io.rdmasim.runner.page;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Keeps the first and the last lines that a run's apps print. */
final class PrintedLines {
    /** How many lines are kept at each end. */
    private static final int KEPT = 1000;

    private static final int LONGEST = 500;

    record Line(double timeS, int node, String app, String text) {}

    /** {@code omitted} lines stood between {@code first} and {@code last}. */
    record Output(List<Line> first, long omitted, List<Line> last) {}

    private final List<Deployment> apps;
    private final List<Line> first = new ArrayList<>();
    private final Deque<Line> last = new ArrayDeque<>();
    private long omitted;

    PrintedLines(Scenario scenario) {
        apps = scenario.apps();
    }

    void add(AppEvent.Print print) {
        for (String text : print.text().split("\\R", -1)) {
            Line line = new Line(
                    Time.toSeconds(print.time()),
                    print.node(),
                    apps.get(print.app()).name(),
                    text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text);
            (first.size() < KEPT ? first : last).add(line);
            if (last.size() > KEPT) {
                last.removeFirst();
                omitted++;
            }
        }
    }

    Output output() {
        return new Output(List.copyOf(first), omitted, List.copyOf(last));
    }
}
