/**
 * Executes runs over Kafka: their topics, the workers that run their shards, and the followers of live runs. This
 * package is internal. It uses {@code runtime}, {@code programs}, {@code formats}, {@code proto}, {@code analysis}, {@code sim} and
 * {@code api}.
 */
package io.rdmasim.kafka;
