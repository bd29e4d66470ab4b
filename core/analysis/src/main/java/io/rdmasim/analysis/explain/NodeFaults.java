package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.ADDRESS_CHANGE;
import static io.rdmasim.sim.event.FaultEffect.CABLE_PULL;
import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.LATENCY;
import static io.rdmasim.sim.event.FaultEffect.MANAGER_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_PAUSE;
import static io.rdmasim.sim.event.FaultEffect.SWITCH_POWER_LOSS;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.FaultEvent.Begin;
import io.rdmasim.sim.event.PacketEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Looks up the faults that acted on a node, in the events that the node recorded. */
final class NodeFaults {
    private final History history;
    private final Map<Begin, Long> ends = new HashMap<>();
    private final FaultSteps steps;

    NodeFaults(History history) {
        this.history = history;
        steps = new FaultSteps(history);
    }

    Root rootOf(FaultEvent event) {
        return steps.of(event);
    }

    /** Returns the fault that a dropped or delayed packet names as its cause. */
    Cause named(PacketEvent.Impaired packet) {
        return named(packet, packet.fault());
    }

    Cause named(PacketEvent packet, int fault) {
        return steps.on(fault, packet.node(), history.farEndOf(packet), packet.time())
                .map(root -> new Cause(root, root.summary(), () -> root.title() + " was acting there", () -> "", null))
                .orElse(Cause.UNKNOWN);
    }

    /** Returns the first fault with one of these effects to begin on a node between two times. */
    Optional<Begin> first(int node, long from, long until, FaultEffect... effects) {
        return history.of(Begin.class, node, from, until).stream()
                .filter(hasAny(effects))
                .findFirst();
    }

    /** Returns the last fault with one of these effects to begin on a node up to a time. */
    Optional<Begin> last(int node, long until, FaultEffect... effects) {
        return history.last(Begin.class, node, until, hasAny(effects));
    }

    /** Returns the last fault with one of these effects that was in force on a node at any time in the interval. */
    Optional<Begin> during(int node, long from, long until, FaultEffect... effects) {
        return history.last(Begin.class, node, until, hasAny(effects).and(begin -> endOf(begin) >= from));
    }

    /** Returns the last fault up to a time that stopped a subnet manager on this node. */
    Optional<Cause> ofManagerStop(int node, long until) {
        return last(node, until, MANAGER_EXIT, HOST_POWER_LOSS, SWITCH_POWER_LOSS)
                .map(this::causeOf);
    }

    Cause causeOf(Begin begin) {
        Root root = rootOf(begin);
        String what = switch (begin.effect()) {
            case PROCESS_EXIT -> "the process on %s had exited";
            case HOST_POWER_LOSS, SWITCH_POWER_LOSS -> "%s had lost power";
            case PROCESS_PAUSE -> "the process on %s was frozen";
            case DEVICE_REMOVAL -> "the adapter of %s had been removed";
            case ADDRESS_CHANGE -> "the address of %s had moved";
            case GID_CHANGE -> "the GIDs of %s had been deleted";
            case MANAGER_EXIT -> "the subnet manager on %s had exited";
            case CABLE_PULL -> "cables of %s had been pulled";
            case CABLE_RETURN -> "cables of %s had been put back";
            case LATENCY -> "the links of %s had become slow";
            case PACKET_IMPAIRMENT -> "the links of %s had become unreliable";
            case SMALL_MTU -> "links of %s had got a smaller MTU";
            case PAUSE_STORM -> "%s had begun to send pause frames without end";
        };
        Supplier<String> words = () -> "%s at %s%s, by %s"
                .formatted(
                        what.replace("%s", history.name(begin)),
                        Quantities.at(begin.time()),
                        endOf(begin) == Time.NEVER || endOf(begin) == begin.time()
                                ? ""
                                : " for " + Quantities.span(endOf(begin) - begin.time()),
                        root.title());
        return new Cause(root, root.summary(), words, () -> "", null);
    }

    /** Repetitions of a fault may overlap. They all last equally long, so they end in the order in which they began. */
    long endOf(Begin begin) {
        return ends.computeIfAbsent(begin, unused -> {
            long earlier = history.of(Begin.class, begin.node(), 0, begin.time() - 1).stream()
                    .filter(other -> other.fault() == begin.fault())
                    .count();
            return history.of(FaultEvent.End.class, begin.node(), 0, Time.NEVER).stream()
                    .filter(end -> end.fault() == begin.fault())
                    .skip(earlier)
                    .dropWhile(end -> end.time() < begin.time())
                    .findFirst()
                    .map(Event::time)
                    .orElse(Time.NEVER);
        });
    }

    private static Predicate<Begin> hasAny(FaultEffect... effects) {
        return begin -> List.of(effects).contains(begin.effect());
    }
}
