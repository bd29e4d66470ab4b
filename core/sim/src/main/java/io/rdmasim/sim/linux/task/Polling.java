package io.rdmasim.sim.linux.task;

import io.rdmasim.api.Time;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a thread that is busy-polling. Its loop may poll many things, so it is parked only when it comes back to the same
 * one and the machine has not changed meanwhile.
 */
final class Polling {
    private static final int FREE_POLLS = 8;
    private static final long MAX_PARK = Time.MILLISECOND;

    /** The thread is parked for this fraction of the time that it has polled, which bounds how late it sees a timeout. */
    private static final int PARK_DIVISOR = 4;

    private long polls;
    private long since;
    private @Nullable Object marker;
    private long changesAtMarker;
    private long pollsAtMarker;

    /** A marker that has not come back after this many polls is not part of the loop. It doubles, as in Brent's method. */
    private long searchLimit = FREE_POLLS;

    /** Notes a poll that has found nothing, and returns whether the thread has gone round its whole loop with nothing changed. */
    boolean isBusyPolling(Object subject, long changes, long now) {
        since = polls++ == 0 ? now : since;
        boolean unchanged = marker != null && changes == changesAtMarker;
        boolean again = unchanged && subject.equals(marker);
        if (unchanged && !again) {
            if (polls - pollsAtMarker <= searchLimit) {
                return false;
            }
            searchLimit *= 2;
        }
        marker = subject;
        changesAtMarker = changes;
        pollsAtMarker = polls;
        return again && polls > FREE_POLLS;
    }

    long parkUntil(long now) {
        return now + Math.min(MAX_PARK, (now - since) / PARK_DIVISOR);
    }

    void reset() {
        polls = 0;
        marker = null;
        searchLimit = FREE_POLLS;
    }
}
