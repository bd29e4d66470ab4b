package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.MANAGER_EXIT;
import static io.rdmasim.sim.event.FaultEffect.SWITCH_POWER_LOSS;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.event.SubnetEvent.ManagerStateChanged;
import io.rdmasim.sim.wire.SmInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Knows which subnet managers ran and were master at each time, and what kept them from their work. */
final class Managers {
    private final History history;
    private final NodeFaults faults;
    private final SortedSet<Integer> nodes;
    private final List<ManagerStateChanged> elections;

    Managers(History history, NodeFaults faults) {
        this.history = history;
        this.faults = faults;
        elections = history.all(ManagerStateChanged.class)
                .filter(event -> event.state() == SmInfo.State.MASTER)
                .toList();
        nodes = history.all(SubnetEvent.class).map(Event::node).collect(Collectors.toCollection(TreeSet::new));
    }

    SortedSet<Integer> nodes() {
        return nodes;
    }

    /** Returns the elections of the managers that are master at a time, the earliest first. */
    List<ManagerStateChanged> mastersAt(long time) {
        return nodes.stream()
                .flatMap(node -> history.last(ManagerStateChanged.class, node, time, any -> true).stream())
                .filter(state -> state.state() == SmInfo.State.MASTER
                        && faults.first(
                                        state.node(),
                                        state.time(),
                                        time,
                                        MANAGER_EXIT,
                                        HOST_POWER_LOSS,
                                        SWITCH_POWER_LOSS)
                                .isEmpty())
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /** Returns the managers that have been master up to a time, the latest first, and then the others. */
    List<Integer> byLastElection(long time) {
        Stream<Integer> elected = elections.stream()
                .filter(election -> election.time() <= time)
                .sorted(Comparator.comparingLong(Event::time).reversed())
                .map(Event::node);
        return Stream.concat(elected, nodes.stream()).distinct().toList();
    }

    boolean hadElection(long from, long until) {
        return elections.stream().anyMatch(election -> election.time() > from && election.time() <= until);
    }

    /** Explains why no manager was master at a time. The result is empty if one was, or if no fault had stopped any. */
    Optional<Cause> ofNoMaster(long time) {
        return !mastersAt(time).isEmpty()
                ? Optional.empty()
                : byLastElection(time).stream()
                        .flatMap(node -> faults.ofManagerStop(node, time).stream())
                        .findFirst()
                        .map(stop -> stop.ledTo(
                                "no-master", () -> "no subnet manager was master at " + Quantities.at(time)));
    }

    /** Explains by the last SMP that a fault dropped between two times, on the way between a manager and one of the targets. Nothing records which SMP would have helped. */
    Optional<Cause> ofLostSmps(long from, long until, int... targets) {
        List<PacketEvent.Dropped> lost = History.only(
                        PacketEvent.Dropped.class, history.smpPackets(from, until).stream())
                .filter(smp -> IntStream.of(targets).anyMatch(target -> isOnTheWay(smp, target)))
                .toList();
        if (lost.isEmpty()) {
            return Optional.empty();
        }
        PacketEvent.Dropped last = lost.get(lost.size() - 1);
        return Optional.of(faults.named(last)
                .ledTo(
                        "smps-lost",
                        () -> "%s of the subnet managers had been dropped, the last at %s port %s"
                                .formatted(Words.counted(lost.size(), "SMP"), history.name(last), last.port()))
                .inferred());
    }

    /** Returns words on the masters at a time if there were several, and else an empty string. */
    String rivalry(long time) {
        List<String> masters = mastersAt(time).stream().map(history::name).toList();
        return masters.size() < 2 ? "" : ", while " + String.join(" and ", masters) + " were each master";
    }

    private boolean isOnTheWay(PacketEvent.Dropped smp, int target) {
        int far = history.farEndOf(smp);
        return nodes.stream()
                .anyMatch(manager -> history.distances().isOnShortestPath(smp.node(), manager, target)
                        && (far < 0 || history.distances().isOnShortestPath(far, manager, target)));
    }
}
