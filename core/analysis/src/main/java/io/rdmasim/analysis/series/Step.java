package io.rdmasim.analysis.series;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.FaultEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One batch of one repetition of a fault: the targets that it hits at the same instant. */
public final class Step {
    private static final int MOST_NAMES = 8;

    /** The fault's place in the scenario's list, and what the scenario calls it under {@code do}. */
    public final int fault;

    public final String action;

    /** The step's place among those of its fault, from 1. */
    public final int number;

    public final long begin;

    long end = Time.NEVER;

    private final List<String> names = new ArrayList<>(1);
    private int targets;

    Step(FaultEvent.Begin first, int number) {
        fault = first.fault();
        action = first.action();
        begin = first.time();
        this.number = number;
    }

    /** Returns the names of the first few machines or switches that it hit. */
    public List<String> names() {
        return Collections.unmodifiableList(names);
    }

    public int targets() {
        return targets;
    }

    void hit(String name) {
        if (targets++ < MOST_NAMES) {
            names.add(name);
        }
    }
}
