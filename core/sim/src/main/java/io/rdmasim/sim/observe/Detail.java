package io.rdmasim.sim.observe;

import java.util.BitSet;

/**
 * What a run keeps besides counters and notable events.
 *
 * @param trace every event
 * @param captured the hosts whose packets are kept
 */
public record Detail(boolean trace, BitSet captured) {
    public static Detail notableOnly() {
        return new Detail(false, new BitSet());
    }
}
