/**
 * The protocol by which shards in different processes keep in step. It is written against {@link
 * io.rdmasim.runtime.rounds.ShardLog}, so that it runs unchanged over Kafka and over a log in memory.
 */
package io.rdmasim.runtime.rounds;
