/** A run on Kafka: its topics, the workers that hold its shards, and the readers of its records. Internal. */
package io.rdmasim.bus;
