/**
 * Where a shard collects its events, counters and totals. The model writes these and never reads them, so observing cannot
 * change a run. This package may use the API, {@code engine}, {@code wire} and {@code event}.
 */
package io.rdmasim.sim.observe;
