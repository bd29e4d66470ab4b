package io.rdmasim.runner.page;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.explain.ConnectionFilter;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.analysis.explain.LidOwners;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.scenario.Scenario;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run's worst root causes as the page shows them: each example names its host and the connection that it is about. */
public final class Causes {
    private static final int MAX_CAUSES = 50;
    private static final int MAX_EXAMPLES = 2;

    /** How many ladders a report holds, and how many rungs each. */
    private static final int MAX_LADDERS = 12;

    private static final int MAX_RUNGS = 400;

    /** All failures and roots are counted, but {@code causes} has only the worst. */
    public record Summary(long failures, int roots, List<RootCause> causes) {}

    /** One root. {@code symptoms} counts its failures under their names in the plural. */
    public record RootCause(
            String summary, Map<String, Long> symptoms, List<String> remedies, List<Example> examples) {}

    /** One failure. {@code connection} is as the route {@code ladder} takes it, and is empty if there is none. */
    public record Example(double timeS, String node, String connection, List<String> chain) {}

    /** One side's communication id. */
    private record Id(int node, int id) {}

    private record Drawing(Example example, ConnectionFilter filter, Ladder ladder) {}

    private final Scenario scenario;
    private final List<Event> events;
    private final LidOwners lids = new LidOwners();
    private final Map<String, Supplier<ConnectionFilter>> filters = new HashMap<>();
    private final Summary summary;

    /** Explains all that {@code explainer} has been given. */
    public Causes(Scenario scenario, Explainer explainer) {
        this.scenario = scenario;
        events = explainer.events();
        Explanation explanation = explainer.explain(node -> true);
        List<Explanation.Group> groups =
                explanation.groups().stream().limit(MAX_CAUSES).toList();
        List<List<Failure>> examples = groups.stream()
                .map(group -> group.examples().stream().limit(MAX_EXAMPLES).toList())
                .toList();
        Map<Id, ConnectionEvent> owners = ownersOfIds(
                examples.stream().flatMap(List::stream).map(Failure::seen).toList());
        summary = new Summary(
                explanation.failures(),
                explanation.groups().size(),
                IntStream.range(0, groups.size())
                        .mapToObj(index -> rootCause(groups.get(index), examples.get(index), owners))
                        .toList());
    }

    public Summary summary() {
        return summary;
    }

    /** Returns the ladders of the first examples, by connection. They hold the recorded events, and so only the packets that were dropped. */
    Map<String, LadderJson> ladders() {
        List<Drawing> drawings = firstExamples().stream().map(this::drawingOf).toList();
        // A large run's events do not fit the CPU's caches, so all ladders share two passes that pick out their hosts'
        // events.
        List<Event> taught = eventsOfHosts(drawings);
        drawings.forEach(drawing -> taught.forEach(drawing.filter::learn));
        List<Event> shown = eventsOfHosts(drawings);
        drawings.forEach(drawing -> shown.stream().filter(drawing.filter).forEach(drawing.ladder));
        Map<String, LadderJson> ladders = new LinkedHashMap<>();
        for (Drawing drawing : drawings) {
            ladders.put(
                    drawing.example.connection, LadderJson.of(drawing.ladder).around(drawing.example.timeS, MAX_RUNGS));
        }
        return ladders;
    }

    /** Returns the events that may concern the hosts that the drawings know of so far, and those that assign LIDs. */
    private List<Event> eventsOfHosts(List<Drawing> drawings) {
        BitSet hosts = new BitSet();
        drawings.forEach(drawing -> hosts.or(drawing.filter.hosts()));
        List<Event> found = new ArrayList<>();
        for (Event event : drawings.isEmpty() ? List.<Event>of() : events) {
            if (event instanceof PacketEvent packet
                    ? isAmong(hosts, lids.senderOf(packet)) && isAmong(hosts, lids.receiverOf(packet))
                    : hosts.get(event.node()) || event instanceof FabricEvent.LidAssigned) {
                found.add(event);
            }
        }
        return found;
    }

    private static boolean isAmong(BitSet hosts, int node) {
        return node >= 0 && hosts.get(node);
    }

    /** Returns the first example of each connection that gets a ladder. */
    private List<Example> firstExamples() {
        Map<String, Example> byConnection = new LinkedHashMap<>();
        summary.causes.stream()
                .flatMap(cause -> cause.examples.stream())
                .filter(example -> !example.connection.isEmpty())
                .forEach(example -> byConnection.putIfAbsent(example.connection, example));
        return byConnection.values().stream().limit(MAX_LADDERS).toList();
    }

    private Drawing drawingOf(Example example) {
        ConnectionFilter filter =
                requireNonNull(filters.get(example.connection)).get();
        return new Drawing(example, filter, new Ladder(filter, this::name));
    }

    /** Finds the apps' connections that had the communication ids of these events, on either side. */
    private Map<Id, ConnectionEvent> ownersOfIds(List<Event> seen) {
        Map<Id, ConnectionEvent> owners = new HashMap<>();
        if (seen.isEmpty()) {
            return owners;
        }
        events.forEach(lids::add);
        Set<Id> wanted = seen.stream().flatMap(this::idsOf).collect(Collectors.toSet());
        for (Event event : events) {
            if (event instanceof ConnectionEvent own && wanted.contains(new Id(own.node(), own.localId()))) {
                owners.put(new Id(own.node(), own.localId()), own);
            }
        }
        return owners;
    }

    private Stream<Id> idsOf(Event event) {
        return Stream.of(new Id(event.node(), event.localId()), new Id(lids.peerOf(event), event.remoteId()))
                .filter(id -> id.id != 0);
    }

    private RootCause rootCause(Explanation.Group group, List<Failure> examples, Map<Id, ConnectionEvent> owners) {
        return new RootCause(
                group.root().title(),
                group.failures().stream()
                        .collect(Collectors.groupingBy(
                                failure -> failure.symptom().plural(), LinkedHashMap::new, Collectors.counting())),
                group.remedies(),
                examples.stream()
                        .map(failure -> new Example(
                                Time.toSeconds(timeOf(failure)),
                                failure.node(),
                                connectionOf(failure.seen(), owners)
                                        .or(() -> pairOf(group, failure))
                                        .orElse(""),
                                failure.cause()
                                        .chain()
                                        .map(cause -> cause.words().get())
                                        .toList()))
                        .toList());
    }

    /** The event of a half-open connection is its establishment, but there is nothing wrong to see at that time. */
    private long timeOf(Failure failure) {
        return failure.symptom() == Failure.Symptom.HALF_OPEN ? scenario.duration() : failure.time();
    }

    private Optional<String> connectionOf(Event seen, Map<Id, ConnectionEvent> owners) {
        Optional<ConnectionEvent> found = seen instanceof ConnectionEvent own
                ? Optional.of(own)
                : idsOf(seen).map(owners::get).filter(Objects::nonNull).findFirst();
        return found.map(own -> remember(
                ConnectionLog.nameOf(scenario, own.node(), own.app(), own.connection()),
                () -> new ConnectionFilter(own.node(), own.app(), own.connection())));
    }

    /** Names the two hosts of a failure. If its event has no peer, another failure of that host and root may have. */
    private Optional<String> pairOf(Explanation.Group group, Failure example) {
        return Stream.concat(Stream.of(example), group.failures().stream())
                .map(Failure::seen)
                .filter(event -> event.node() == example.seen().node())
                .flatMap(event -> pairOf(event).stream())
                .findFirst();
    }

    private Optional<String> pairOf(Event event) {
        int host = event instanceof PacketEvent packet ? lids.senderOf(packet) : event.node();
        int peer = event instanceof PacketEvent packet ? lids.receiverOf(packet) : lids.peerOf(event);
        return host != peer && isAdapter(host) && isAdapter(peer)
                ? Optional.of(remember(name(host) + ":" + name(peer), () -> ConnectionFilter.between(host, peer)))
                : Optional.empty();
    }

    private String remember(String connection, Supplier<ConnectionFilter> filter) {
        filters.putIfAbsent(connection, filter);
        return connection;
    }

    private boolean isAdapter(int node) {
        return node >= 0 && !scenario.topology().node(node).isSwitch();
    }

    private String name(int node) {
        return scenario.topology().node(node).name();
    }
}
