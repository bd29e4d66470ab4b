/**
 * Runs a shard of the model, and holds what depends on the wall clock: pacing and the watchdog. This package uses
 * {@code io.rdmasim.sim} and {@code io.rdmasim.api}, and does not depend on Kafka.
 */
package io.rdmasim.runtime;
