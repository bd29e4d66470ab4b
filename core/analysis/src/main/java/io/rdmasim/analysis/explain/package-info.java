/**
 * Follows each failure of a run back through its events, to a root cause. This package may use the model's events and
 * the topology. It never reads a scenario's faults or apps, so a diagnosis cannot come from the scenario.
 */
package io.rdmasim.analysis.explain;
