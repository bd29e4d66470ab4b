/**
 * Reads a run from the records of its log, and stores those records as an export file. It knows a log only as {@link
 * io.rdmasim.runtime.recorded.RunLog}, so a run reads the same from Kafka and from a file. This package uses {@code
 * runtime}, {@code rounds}, {@code formats}, {@code proto}, {@code analysis}, {@code sim} and {@code api}.
 */
package io.rdmasim.runtime.recorded;
