package io.rdmasim.formats.run;

import io.rdmasim.sim.observe.Tally;

/** The totals that executing a scenario gives, and how it was executed. */
public record Outcome(Tally tally, Execution execution) {}
