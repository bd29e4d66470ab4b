package io.rdmasim.formats.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads {@code faults}. */
final class FaultReader {
    private static final int MAX_REPETITIONS = 100_000;
    private static final List<String> TARGET_KEYS = List.of("hosts", "switches", "links");

    private final Topology topology;
    private final Selectors selectors;
    private final Advice advice;
    private final long duration;
    private final boolean durationOverridden;

    FaultReader(Topology topology, Selectors selectors, Advice advice, long duration, boolean durationOverridden) {
        this.topology = topology;
        this.selectors = selectors;
        this.advice = advice;
        this.duration = duration;
        this.durationOverridden = durationOverridden;
    }

    /** {@code at} counts from {@code origin}. */
    Fault read(Setting item, long origin) {
        Setting action = item.entries().get("do");
        if (action == null) {
            throw item.error("'do' is missing"
                    + Spelling.hint(
                            "do",
                            Arrays.stream(Fault.Kind.values())
                                    .map(Object::toString)
                                    .toList()));
        }
        Fault.Kind kind = action.choice(List.of(Fault.Kind.values()));
        Section fault = new Section(
                item,
                Stream.concat(Stream.of("name", "at", "do", "hosts", "every", "times", "pick"), keysOf(kind))
                        .toList());
        long at = origin + fault.time("at", 0);

        if (kind == Fault.Kind.RESTART && fault.find("for").isEmpty()) {
            advice.warn(item, "without 'for' the apps stay down to the end; 'for: 0s' starts them again at once");
        }
        long every = fault.positiveTime("every", Time.NEVER);
        List<Fault.Target> targets = targets(fault);
        return new Fault(
                effect(kind, fault),
                at,
                fault.time("for", Time.NEVER),
                every,
                times(fault, at, every),
                targets,
                fault.integer("pick", 1, targets.size(), targets.size()));
    }

    private static Stream<String> keysOf(Fault.Kind kind) {
        return switch (kind) {
            case PORT_DOWN -> Stream.of("switches", "links", "for");
            case PORT_UP -> Stream.of("switches", "links");
            case RESTART, CRASH, DEVICE_REMOVE -> Stream.of("for");
            case ADDR_CHANGE -> Stream.of();
            case LATENCY -> Stream.of("switches", "links", "for", "add", "jitter");
            case LOSS, CORRUPT, DUPLICATE -> Stream.of("switches", "links", "for", "rate");
            case REORDER -> Stream.of("switches", "links", "for", "rate", "by");
            case DROP -> Stream.of("for", "packets", "count");
        };
    }

    /** With {@code every} and no {@code times} a fault repeats to the end. */
    private int times(Section fault, long at, long every) {
        if (at >= duration && fault.integer("times", 0, MAX_REPETITIONS, 1) > 0) {
            String cause = "the run ends at " + Units.formatTime(duration) + ", before this fault";
            // In a file that is a mistake, but --set duration may cut any scenario short.
            if (!durationOverridden) {
                throw fault.orEmpty("at").error(cause);
            }
            advice.warn(fault.require("at"), cause);
            return 0;
        }
        if (fault.find("times").isPresent()) {
            int times = fault.integer("times", 0, MAX_REPETITIONS, 1);
            if (times > 1 && every == Time.NEVER) {
                throw fault.require("times").error("needs 'every', the time from one repetition to the next");
            }
            return times;
        }
        long times = (duration - at - 1) / every + 1;
        if (times > MAX_REPETITIONS) {
            throw fault.require("every").error("gives " + times + " repetitions, and the limit is " + MAX_REPETITIONS);
        }
        return (int) times;
    }

    private List<Fault.Target> targets(Section fault) {
        if (TARGET_KEYS.stream().allMatch(key -> fault.find(key).isEmpty())) {
            throw fault.whole()
                    .error("names nothing to act on: give 'hosts', or for a fault on cables 'switches' or 'links'");
        }
        List<Fault.Target> targets = new ArrayList<>();
        Consumer<Topology.NodeSpec> addNode =
                node -> targets.add(new Fault.Target(node.id(), topology.cabledPorts(node.id())));
        fault.find("hosts").ifPresent(hosts -> selectors.hosts(hosts).forEach(addNode));
        fault.find("switches")
                .ifPresent(switches -> selectors.switches(switches).forEach(addNode));
        fault.find("links")
                .ifPresent(links ->
                        selectors.links(links).forEach(end -> targets.add(new Fault.Target(end.node(), List.of(end)))));
        return targets;
    }

    private static Fault.Effect effect(Fault.Kind kind, Section fault) {
        return switch (kind) {
            case LATENCY -> {
                if (fault.find("add").isEmpty() && fault.find("jitter").isEmpty()) {
                    throw fault.whole().error("give 'add', 'jitter' or both");
                }
                yield Fault.Effect.latency(fault.time("add", 0), fault.time("jitter", 0));
            }
            case LOSS, CORRUPT, DUPLICATE ->
                Fault.Effect.atRandom(kind, fault.require("rate").number(0, 1), 0);
            case REORDER ->
                Fault.Effect.atRandom(
                        kind,
                        fault.require("rate").number(0, 1),
                        fault.require("by").positiveTime());
            case DROP ->
                Fault.Effect.drop(
                        packets(fault.require("packets")),
                        fault.find("count")
                                .map(count -> count.integer(1, Long.MAX_VALUE))
                                .orElse(Long.MAX_VALUE));
            case PORT_DOWN, PORT_UP, RESTART, CRASH, DEVICE_REMOVE, ADDR_CHANGE -> Fault.Effect.of(kind);
        };
    }

    private static Set<PacketKind> packets(Setting names) {
        Set<PacketKind> kinds = EnumSet.noneOf(PacketKind.class);
        for (Setting name : names.items()) {
            Predicate<String> glob = Glob.matcher(name.text().equalsIgnoreCase("all") ? "*" : name.text());
            List<PacketKind> matching = Arrays.stream(PacketKind.values())
                    .filter(kind -> glob.test(kind.toString()))
                    .toList();
            kinds.addAll(matching.isEmpty() ? List.of(name.choice(List.of(PacketKind.values()))) : matching);
        }
        if (kinds.isEmpty()) {
            throw names.error("has no value");
        }
        return kinds;
    }
}
