package io.rdmasim.sim.fabric;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;

/** How the chance that a switch marks a packet grows with its queue, as in RED. */
public record EcnThresholds(
        @Key(
                fallback = "100KB",
                unit = Unit.BYTES,
                min = 0,
                max = 1L << 40,
                doc = "No packet is marked while the queue holds at most this much.")
        long min,

        @Key(
                fallback = "200KB",
                unit = Unit.BYTES,
                min = 0,
                max = 1L << 40,
                doc = "Every packet is marked while the queue holds more than this.")
        long max,

        @Key(fallback = "1%", min = 0, max = 1, doc = "The chance of a mark at `max`. It rises evenly from 0 at `min`.")
        double probability) {

    static final EcnThresholds USUAL = new EcnThresholds(100_000, 200_000, 0.01);

    public double chanceAt(long queuedBytes) {
        return queuedBytes <= min ? 0 : queuedBytes > max ? 1 : probability * (queuedBytes - min) / (max - min);
    }
}
