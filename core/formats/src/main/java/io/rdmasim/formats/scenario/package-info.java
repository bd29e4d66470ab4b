/** Reads a scenario file into the model's terms, and reports each mistake with its place. */
package io.rdmasim.formats.scenario;
