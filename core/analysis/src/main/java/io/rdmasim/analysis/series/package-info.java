/**
 * A run's results over time: its series, the effect of each step of its faults, and its worst hosts. They are worked out
 * from the events and the shards' samples as these come, in memory that does not grow with the length of the run.
 */
package io.rdmasim.analysis.series;
