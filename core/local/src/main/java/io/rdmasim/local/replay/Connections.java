package io.rdmasim.local.replay;

import io.rdmasim.analysis.explain.ConnectionFilter;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Deployment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds a connection in a stored run, and collects its events. */
public final class Connections {
    private static final Pattern NAME = Pattern.compile("([^/]+)(?:/([^/]*[^/\\d][^/]*))?(?:/(\\d{1,9}))?");

    private Connections() {}

    /**
     * Finds a connection by a name of the form HOST[/APP][/N]. Without APP, the first app on the host that has such a
     * connection is meant.
     */
    public static ConnectionFilter find(StoredRun run, Setting name) {
        Matcher parts = NAME.matcher(name.text());
        if (!parts.matches()) {
            throw name.error(
                    "expected a host, then optionally an app and a connection's number, as in h9/3 or h9/client/3");
        }
        int host = run.file()
                .selectors()
                .hosts(Setting.of(name.place(), "", parts.group(1)))
                .get(0)
                .id();
        int number = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        List<Deployment> apps = run.file().scenario().apps();
        List<ConnectionFilter> filters = IntStream.range(0, apps.size())
                .filter(app -> parts.group(2) == null || apps.get(app).name().equals(parts.group(2)))
                .mapToObj(app -> new ConnectionFilter(host, app, number))
                .toList();
        try (Timeline events = run.events()) {
            events.forEach(event -> filters.forEach(filter -> filter.learn(event)));
        }
        return filters.stream()
                .filter(filter -> !filter.isEmpty())
                .findFirst()
                .orElseThrow(() -> name.error(
                        "the run has no event of such a connection; 'events --node %s --type connection.*' shows those that it has"
                                .formatted(parts.group(1))));
    }

    /**
     * Returns the connection's events with tracing on, by executing its two hosts again. Drops between the hosts come
     * from the record. So does the instant at which an app failed, because executing it would fail again.
     */
    public static List<Event> traced(StoredRun run, ScenarioFile executable, ConnectionFilter filter, long until) {
        BitSet hosts = filter.hosts();
        long failedAt = run.appFailure().map(Event::time).orElse(Time.NEVER);
        List<Event> found = new ArrayList<>();
        try (Timeline events = run.events()) {
            events.forEach(event -> {
                boolean executed = hosts.get(event.node()) && event.time() < failedAt;
                if (!executed && event.time() < until && event.time() <= failedAt && filter.test(event)) {
                    found.add(event);
                }
            });
        }
        // The recorded packets of a failed run end before its last round, which only the whole fabric can do without.
        BitSet executed =
                failedAt == Time.NEVER ? hosts : run.file().selectors().chosen(null);
        try (Replay replay =
                new Replay(run, executable, new Replay.Plan(executed, new Detail(hosts, new BitSet()), null))) {
            String divergence = replay.runUntil(Math.min(until, failedAt), RunListener.of(event -> {
                        if (hosts.get(event.node()) && filter.test(event)) {
                            found.add(event);
                        }
                    }))
                    .divergence();
            if (divergence != null) {
                throw new BadInputException(run.id(), "the run does not repeat: " + divergence);
            }
        }
        found.sort(Observation.TIMELINE);
        return found;
    }
}
