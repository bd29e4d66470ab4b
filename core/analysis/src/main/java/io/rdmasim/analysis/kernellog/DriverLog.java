package io.rdmasim.analysis.kernellog;

import org.jspecify.annotations.Nullable;

/** Reads what one driver writes in one recording of one machine. */
interface DriverLog {
    /** Takes a line. Returns what it means, which may be an empty string, or null if the line is not this driver's. */
    @Nullable
    String read(LogLine line);

    /** Returns the type of the events that this driver's messages become. */
    String name();

    /** Reports what only the end of the recording settles. */
    void finish();
}
