package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Words;

/** Why nothing more is known of a requester. */
enum Ending {
    CAPTURE("the capture ends"),
    DISCONNECT("the connection was closed"),
    RESTART("the QP started afresh"),
    /** There were too many connections to go on following this one. */
    EVICTION("the connection was no longer followed");

    private final String words;

    Ending(String words) {
        this.words = words;
    }

    /** Tells whether the requests that were outstanding can no longer have been answered. */
    boolean isFinal() {
        return this == DISCONNECT || this == RESTART;
    }

    String after(long nanos) {
        return words + (nanos <= 0 ? " there" : " " + Words.span(nanos) + " later");
    }
}
