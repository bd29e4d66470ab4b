/** Typed events and counters. The model writes these and never reads them, so observing cannot change a run. */
package io.rdmasim.sim.observe;
