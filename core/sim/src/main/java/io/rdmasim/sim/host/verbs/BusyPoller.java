package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import org.agrona.collections.LongArrayQueue;

/** Models a process that busy-polls one CQ. It sees the completions in order, each shortly after it is written. */
final class BusyPoller {
    private final Caller thread;
    private final Clock clock;
    private final Runnable drain;
    private final Timer nextSeen;

    /** The times at which the completions not yet visible will become so, oldest first. */
    private final LongArrayQueue seenAt = new LongArrayQueue();

    private long lastSeenAt;
    private boolean draining;

    BusyPoller(VerbsContext context, Runnable drain) {
        this.drain = drain;
        thread = context.thread;
        clock = context.adapter.clock();
        nextSeen = clock.timer(this::see);
    }

    void written() {
        lastSeenAt = Math.max(lastSeenAt, clock.now() + thread.timeFor(Cost.POLL));
        seenAt.addLong(lastSeenAt);
        if (!nextSeen.isArmed()) {
            nextSeen.arm(lastSeenAt - clock.now());
        }
    }

    /** How many of the newest completions a poll does not find yet. */
    int unseen() {
        return seenAt.size();
    }

    private void see() {
        while (!seenAt.isEmpty() && seenAt.peekLong() <= clock.now()) {
            seenAt.pollLong();
        }
        if (!seenAt.isEmpty()) {
            nextSeen.arm(seenAt.peekLong() - clock.now());
        }
        if (!draining) {
            draining = true;
            thread.postAwake(() -> {
                draining = false;
                drain.run();
            });
        }
    }
}
