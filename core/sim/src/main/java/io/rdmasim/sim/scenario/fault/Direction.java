package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.keys.Key;

/** Which packets on a target's cables a fault acts on. */
@Key(
        fallback = "both",
        doc = "The fault acts on the packets that the target sends (`out`), on those that it receives"
                + " (`in`), or on both.")
public enum Direction {
    BOTH,
    OUT,
    IN
}
