package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.linux.Signal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The signals that wait for one thread, or for any thread of a process. */
final class PendingSignals {
    /** Real-time signals queue up to this limit, as RLIMIT_SIGPENDING has it. */
    private static final int MAX_QUEUED = 1024;

    private final List<SignalInfo> queue = new ArrayList<>(0);
    private long set;

    long set() {
        return set;
    }

    void add(SignalInfo info) {
        long bit = Signal.bit(info.signal());
        boolean queues =
                Signal.isRealTime(info.signal()) && info.code() != SignalInfo.SI_TIMER && queue.size() < MAX_QUEUED;
        if ((set & bit) == 0 || queues) {
            queue.add(info);
            set |= bit;
        }
    }

    /** Removes and returns the lowest signal of a set, or null if none of them is pending. */
    @Nullable
    SignalInfo take(long wanted) {
        if ((set & wanted) == 0) {
            return null;
        }
        int signal = Long.numberOfTrailingZeros(set & wanted) + 1;
        List<SignalInfo> sent =
                queue.stream().filter(info -> info.signal() == signal).toList();
        queue.remove(sent.get(0));
        if (sent.size() == 1) {
            set &= ~Signal.bit(signal);
        }
        return sent.get(0);
    }

    void discard(int signal) {
        queue.removeIf(info -> info.signal() == signal);
        set &= ~Signal.bit(signal);
    }
}
