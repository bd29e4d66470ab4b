package io.rdmasim.formats.run;

import io.rdmasim.sim.observe.Tally;

/** What executing a scenario gives. */
public record Outcome(Tally tally, Execution execution) {}
