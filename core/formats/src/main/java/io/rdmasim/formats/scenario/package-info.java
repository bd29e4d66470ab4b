/**
 * Reads a scenario in two passes. The first binds its text to plain records. The second resolves selectors, files and
 * users' classes, and checks the records against each other. It may use the rest of {@code formats}, the model and
 * analysis, and runs nothing.
 */
package io.rdmasim.formats.scenario;
