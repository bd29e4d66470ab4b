/**
 * Steps a shard of the model, and is the one place where a run meets the wall clock. It may use the model and the
 * formats, and knows nothing of Kafka.
 */
package io.rdmasim.runtime;
