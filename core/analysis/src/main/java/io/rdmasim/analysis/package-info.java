/**
 * A run's results, worked out from its totals and events: metrics, expectations, findings, invariants and the overview
 * that the page draws. This package reads the model's records, executes nothing and does no I/O. It is internal.
 */
package io.rdmasim.analysis;
