package io.rdmasim.formats.run;

import io.rdmasim.sim.observe.Observation;

/** Follows a run from outside, however it is executed. */
public interface RunListener {
    /** Called in timeline order. */
    void observed(Observation observation);

    /** Every event before this time has run. */
    void reached(long time);
}
