package io.rdmasim.runtime.rounds;

import io.rdmasim.sim.scenario.Units;

/**
 * A run's answer to a live fault.
 *
 * @param atS when the fault begins, in seconds; 0 if it was refused
 * @param refusal why the run did not take the fault; empty if it did
 */
public record Injection(double atS, String refusal) {
    /** Returns the refusal of a fault that would begin at or after the run's end. */
    public static String tooLate(long end) {
        return "the run ends at " + Units.formatTime(end) + ", before this fault; its 'at' counts from now";
    }
}
