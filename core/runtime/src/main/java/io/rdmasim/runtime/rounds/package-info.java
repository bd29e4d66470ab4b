/**
 * The protocol that keeps shards in different processes in step. It is written against {@link
 * io.rdmasim.runtime.rounds.ShardLog}, so it runs unchanged over Kafka and over a log in memory. This package uses
 * {@code runtime}, {@code formats}, {@code proto}, {@code sim} and {@code api}.
 */
package io.rdmasim.runtime.rounds;
