/** The commands, one class for each, and the options that they share. */
package io.rdmasim.runner.cli;
