package io.rdmasim.sim.observe;

import java.util.Locale;

/** What is counted of the real programs of one app. */
public enum ProgramCounter {
    STARTED,
    SUCCEEDED,
    /** Those that ended with another status than 0, or by a signal. One that a fault kills is not counted. */
    FAILED,
    RUNNING;

    public String metric(String app) {
        return "apps." + app + "." + name().toLowerCase(Locale.ROOT);
    }
}
