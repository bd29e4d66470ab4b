/**
 * One record for each kind of event, in the sealed family of {@link io.rdmasim.sim.event.Event}. The model constructs
 * them and analysis matches on them. Their stored form, their printed form and their table in the docs are derived from
 * the records. This package may use the API, {@code engine} and {@code wire}.
 */
package io.rdmasim.sim.event;
