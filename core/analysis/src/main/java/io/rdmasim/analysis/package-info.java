/**
 * A run's results, worked out from its totals and events: metrics, expectations, findings and invariants.
 * The checks of a topology's cabling and routes are here too.
 * This package reads the model's records, executes nothing and does no I/O. It is internal.
 */
package io.rdmasim.analysis;
