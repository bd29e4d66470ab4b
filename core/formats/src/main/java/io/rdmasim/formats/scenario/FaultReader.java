package io.rdmasim.formats.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.FaultScript;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.wire.PacketKind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads {@code faults}. */
final class FaultReader {
    private static final int MAX_REPETITIONS = FaultScript.MAX_TURNS;

    private final FaultTargets targets;
    private final ChangeReader changes;
    private final Advice advice;
    private final long duration;
    private final boolean durationOverridden;

    FaultReader(
            Scenario scenario, Selectors selectors, Advice advice, ChangeReader changes, boolean durationOverridden) {
        targets = new FaultTargets(scenario, selectors);
        this.advice = advice;
        this.changes = changes;
        duration = scenario.duration();
        this.durationOverridden = durationOverridden;
    }

    List<Fault> readAll(Setting list) {
        if (list.list().size() > FaultScript.MAX_FAULTS) {
            throw list.error("has more than the limit of " + FaultScript.MAX_FAULTS + " entries");
        }
        return list.list().stream().map(item -> read(item, 0)).toList();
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
                Stream.concat(
                                Stream.of("name", "at", "do", "every", "times"),
                                Stream.of(keysOf(kind).split(" ", -1)))
                        .toList());
        long at = origin + fault.time("at", 0);

        if ((kind == Fault.Kind.RESTART || kind == Fault.Kind.SM_RESTART)
                && fault.find("for").isEmpty()) {
            advice.warn(item, "without 'for' what it stops stays down to the end; 'for: 0s' starts it again at once");
        }
        long every = fault.positiveTime("every", Time.NEVER);
        List<Fault.Target> hit = targets.of(kind, fault);
        int times = times(fault, at, every);
        int pick = fault.integer("pick", 1, hit.size(), hit.size());
        return new Fault(
                effect(kind, fault),
                at,
                fault.time("for", Time.NEVER),
                every,
                times,
                hit,
                pick,
                fault.find("rolling")
                        .map(rolling -> rolling(rolling, pick, times))
                        .orElse(Fault.Rolling.ALL_AT_ONCE),
                fault.find("set").map(set -> changes.read(kind, set, hit)).orElseGet(Fault.Changes::none));
    }

    private static String keysOf(Fault.Kind kind) {
        String onHosts = "hosts pick rolling ";
        String onCables = "hosts switches links pick rolling ";
        return switch (kind) {
            case PORT_DOWN -> onCables + "for set";
            case PORT_UP -> onCables + "set";
            case LATENCY -> onCables + "for direction add jitter";
            case LOSS, CORRUPT, DUPLICATE -> onCables + "for direction rate";
            case REORDER -> onCables + "for direction rate by";
            case RESTART, CRASH -> onHosts + "for set";
            case DEVICE_REMOVE, PAUSE -> onHosts + "for";
            case ADDR_CHANGE -> onHosts.strip();
            case DROP -> onHosts + "for packets count";
            case SM_RESTART -> onHosts + "switches for set";
            case SWITCH_DOWN -> "switches pick rolling for";
            case SPLIT -> "hosts switches for";
        };
    }

    private static Fault.Rolling rolling(Setting setting, int targets, int times) {
        Section section = setting.section("batch", "gap");
        int batch = section.integer("batch", 1, Integer.MAX_VALUE, 1);
        long turns = (long) times * ((targets - 1) / batch + 1);
        if (turns > MAX_REPETITIONS) {
            throw setting.error("gives " + turns + " turns, and the limit is " + MAX_REPETITIONS);
        }
        return new Fault.Rolling(batch, section.time("gap", 0));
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

    private static Fault.Effect effect(Fault.Kind kind, Section fault) {
        Fault.Direction direction = fault.find("direction")
                .map(value -> value.choice(List.of(Fault.Direction.values())))
                .orElse(Fault.Direction.BOTH);
        return switch (kind) {
            case LATENCY -> {
                if (fault.find("add").isEmpty() && fault.find("jitter").isEmpty()) {
                    throw fault.whole().error("give 'add', 'jitter' or both");
                }
                yield Fault.Effect.latency(fault.time("add", 0), fault.time("jitter", 0), direction);
            }
            case LOSS, CORRUPT, DUPLICATE ->
                Fault.Effect.atRandom(kind, fault.require("rate").number(0, 1), 0, direction);
            case REORDER ->
                Fault.Effect.atRandom(
                        kind,
                        fault.require("rate").number(0, 1),
                        fault.require("by").positiveTime(),
                        direction);
            case DROP ->
                Fault.Effect.drop(
                        packets(fault.require("packets")),
                        fault.find("count")
                                .map(count -> count.integer(1, Long.MAX_VALUE))
                                .orElse(Long.MAX_VALUE));
            case PORT_DOWN,
                    PORT_UP,
                    RESTART,
                    CRASH,
                    DEVICE_REMOVE,
                    ADDR_CHANGE,
                    PAUSE,
                    SWITCH_DOWN,
                    SM_RESTART,
                    SPLIT -> Fault.Effect.of(kind);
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
