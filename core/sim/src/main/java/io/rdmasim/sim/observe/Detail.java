package io.rdmasim.sim.observe;

import java.util.BitSet;

/**
 * What a run keeps besides counters and notable events.
 *
 * @param traced the nodes whose every event is kept
 * @param captured the hosts whose packets are kept
 */
public record Detail(BitSet traced, BitSet captured) {
    public static Detail notableOnly() {
        return new Detail(new BitSet(), new BitSet());
    }
}
