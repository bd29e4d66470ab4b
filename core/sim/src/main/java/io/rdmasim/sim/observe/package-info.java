/**
 * Collects a shard's events, counters and totals. The model writes these and never reads them, so observing cannot
 * change a run. This package uses {@code engine}, {@code wire}, {@code event} and {@code io.rdmasim.api}.
 */
package io.rdmasim.sim.observe;
