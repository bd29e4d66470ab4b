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
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds a connection in a stored run, and collects its events. */
public final class Connections {
    private static final Pattern NAME = Pattern.compile("([^/]+)(?:/([^/]*[^/\\d][^/]*))?(?:/(\\d{1,9}))?");

    /** Two hosts. The selectors {@code index:} and {@code under:} have a colon too. */
    private static final Pattern PAIR = Pattern.compile("(?!index:|under:)([^:]+):([^:]+)");

    private Connections() {}

    /**
     * Finds a connection by a name of the form HOST[/APP][/N]. Without APP, the first app on the host that has such a
     * connection is meant. The name HOST:PEER stands for all that passes between two hosts.
     */
    public static ConnectionFilter find(StoredRun run, Setting name) {
        Matcher pair = PAIR.matcher(name.text());
        if (pair.matches()) {
            ConnectionFilter filter =
                    ConnectionFilter.between(adapter(run, name, pair.group(1)), adapter(run, name, pair.group(2)));
            learnIds(run, List.of(filter));
            return filter;
        }
        Matcher parts = NAME.matcher(name.text());
        if (!parts.matches()) {
            throw name.error("expected a host, then optionally an app and a connection's number, as in h9/3 or"
                    + " h9/client/3; or two hosts, as in h9:h1");
        }
        int number = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        Scenario scenario = run.file().scenario();
        List<NodeSpec> adapters = scenario.topology().siblings(adapter(run, name, parts.group(1)));
        List<ConnectionFilter> filters = IntStream.range(0, scenario.apps().size())
                .filter(app -> parts.group(2) == null
                        || scenario.apps().get(app).name().equals(parts.group(2)))
                .boxed()
                .flatMap(app -> adapters.stream().map(adapter -> new ConnectionFilter(adapter.id(), app, number)))
                .toList();
        learnIds(run, filters);
        return filters.stream()
                .filter(filter -> !filter.isEmpty())
                .findFirst()
                .orElseThrow(() -> name.error(
                        "the run has no event of such a connection; 'events --node %s --type connection.*' shows those that it has"
                                .formatted(parts.group(1))));
    }

    private static int adapter(StoredRun run, Setting name, String host) {
        return run.file()
                .selectors()
                .hosts(Setting.of(name.place(), "", host))
                .get(0)
                .id();
    }

    private static void learnIds(StoredRun run, List<ConnectionFilter> filters) {
        try (Timeline events = run.events()) {
            events.forEach(event -> filters.forEach(filter -> filter.learn(event)));
        }
    }

    /**
     * Returns those of the connection's events that are {@code wanted}, with tracing on, by executing its two hosts again. Drops between the hosts come
     * from the record. So does the instant at which an app failed, because executing it would fail again.
     */
    public static List<Event> traced(
            StoredRun run, ScenarioFile executable, ConnectionFilter filter, Predicate<Event> wanted, long until) {
        BitSet hosts = filter.hosts();
        long failedAt = run.appFailure().map(Event::time).orElse(Time.NEVER);
        List<Event> found = new ArrayList<>();
        try (Timeline events = run.events()) {
            events.forEach(event -> {
                boolean executed = hosts.get(event.node()) && event.time() < failedAt;
                if (!executed
                        && event.time() < until
                        && event.time() <= failedAt
                        && filter.test(event)
                        && wanted.test(event)) {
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
                        if (hosts.get(event.node()) && filter.test(event) && wanted.test(event)) {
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
