/**
 * The discrete-event engine: entities, messages, timers and the shards that run them. It uses only {@code
 * io.rdmasim.api}.
 *
 * <p>An entity runs its events in the order (time, source entity, that source's counter), which does not depend on the
 * division into shards. Nothing under {@code io.rdmasim.sim} does I/O or reads a real clock.
 */
package io.rdmasim.sim.engine;
