/**
 * The commands, one class for each, and the options that they share. This package may use the other packages of the
 * runner except {@code server}, and everything below them except Quarkus.
 */
package io.rdmasim.runner.cli;
