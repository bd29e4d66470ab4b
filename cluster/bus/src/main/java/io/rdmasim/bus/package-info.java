/** Rounds over Kafka: the topics of a run, the shards that fill them, and those who read them. Internal. */
package io.rdmasim.bus;
