/**
 * Virtual time. An entity takes its events in the order (time, source entity, that source's counter), which no
 * division into shards can change. Nothing under {@code io.rdmasim.sim} does I/O or reads a clock.
 */
package io.rdmasim.sim.engine;
