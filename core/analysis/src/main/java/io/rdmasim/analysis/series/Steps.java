package io.rdmasim.analysis.series;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.agrona.collections.LongArrayList;

/**
 * The steps of a run's faults, as its events show them. The beginning of any step begins a new period of the run, for which
 * harm is counted. There are no more steps than the scenario lists, and the model holds more for each of them than this does.
 */
final class Steps {
    /** The steps of one fault. They all last equally long, so they end in the order in which they began. */
    private static final class OfFault {
        final List<Step> steps = new ArrayList<>();

        /** The machines that the latest step has hit, since several adapters of one may each report it. */
        final Set<Integer> hit = new HashSet<>();

        int ended;

        Step latest() {
            return steps.get(steps.size() - 1);
        }
    }

    private final Topology topology;
    private final Map<Integer, OfFault> faults = new TreeMap<>();
    private final List<Step> all = new ArrayList<>();
    private final NavigableSet<Long> firstSteps = new TreeSet<>();
    private final NavigableMap<Long, Harm> periods = new TreeMap<>(Map.of(0L, new Harm()));
    private final Map<Integer, LongArrayList> hitsByMachine = new HashMap<>();

    Steps(Topology topology) {
        this.topology = topology;
    }

    void begin(FaultEvent.Begin event) {
        OfFault fault = faults.computeIfAbsent(event.fault(), unused -> new OfFault());
        if (fault.steps.isEmpty() || fault.latest().begin != event.time()) {
            fault.steps.add(new Step(event, fault.steps.size() + 1));
            fault.hit.clear();
            all.add(fault.latest());
            firstSteps.add(fault.steps.get(0).begin);
            periods.putIfAbsent(event.time(), new Harm());
        }
        int machine = topology.leaderOf(event.node());
        if (fault.hit.add(machine)) {
            fault.latest().hit(topology.machineName(machine));
            hitsByMachine
                    .computeIfAbsent(machine, unused -> new LongArrayList())
                    .addLong(event.time());
        }
    }

    void end(FaultEvent.End event) {
        OfFault fault = faults.get(event.fault());
        if (fault != null
                && fault.ended < fault.steps.size()
                && (fault.ended == 0 || fault.steps.get(fault.ended - 1).end != event.time())) {
            fault.steps.get(fault.ended++).end = event.time();
        }
    }

    /** Returns the steps in the order of time. */
    List<Step> all() {
        return all;
    }

    int countOf(int fault) {
        return requireNonNull(faults.get(fault)).steps.size();
    }

    /**
     * Returns the time up to which a step is held responsible: until its fault's next step or, for the last, until another
     * fault starts or the run reaches {@code end}.
     */
    long until(Step step, long end) {
        List<Step> own = requireNonNull(faults.get(step.fault)).steps;
        Long next = step.number < own.size() ? Long.valueOf(own.get(step.number).begin) : firstSteps.higher(step.begin);
        return Math.max(step.begin, next == null ? end : next);
    }

    /** Returns the harm of the period that holds {@code time}, for more to be added. */
    Harm at(long time) {
        return requireNonNull(periods.floorEntry(time)).getValue();
    }

    /** Returns a copy of each period's harm, by the period's beginning. */
    NavigableMap<Long, Harm> periods() {
        NavigableMap<Long, Harm> copy = new TreeMap<>(periods);
        copy.replaceAll((begin, harm) -> new Harm().add(harm));
        return copy;
    }

    /** Returns when a fault first hit the node's machine, from {@code time} on. */
    OptionalLong firstHit(int node, long time) {
        LongArrayList hits = hitsByMachine.get(topology.leaderOf(node));
        return hits == null
                ? OptionalLong.empty()
                : hits.longStream().filter(hit -> hit >= time).findFirst();
    }
}
