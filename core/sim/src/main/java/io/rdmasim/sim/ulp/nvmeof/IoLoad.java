package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Activity;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.List;

/** Random I/O on one namespace, as fio makes it. It goes on after errors, until one shows that the device is gone. */
final class IoLoad {
    private static final int BLOCKS = 1 << 30;
    /** The pause after a failed I/O. An I/O can fail instantly, so without a pause simulated time would not advance. */
    private static final long PAUSE_AFTER_ERROR = 100 * MILLISECOND;

    private final AppContext process;
    private final NvmeHost.Load load;
    private final Namespace namespace;
    private final AppTimer pace;
    private final Activity activity;

    private final List<Pending> inFlight = new ArrayList<>();

    private long nextAt;
    private boolean stopped;

    IoLoad(AppContext process, NvmeHost.Load load, Namespace namespace) {
        this.process = process;
        this.load = load;
        this.namespace = namespace;
        pace = process.newTimer(this::issue);
        activity = process.report().beginLoop();
    }

    void issue() {
        while (inFlight.size() < load.depth() && !stopped) {
            long now = process.now();
            if (now < nextAt) {
                pace.arm(nextAt - now);
                return;
            }
            Pending io = new Pending(now);
            inFlight.add(io);
            reportWait();
            nextAt = now + load.gap();
            boolean writes = process.random().nextDouble() < load.writeShare();
            namespace.submit(Command.io(writes, process.random().nextInt(BLOCKS), load.blockBytes()), io);
        }
    }

    /** Tells the run since when the load has waited for longer than the storage takes. */
    private void reportWait() {
        long since = Time.NEVER;
        for (Pending io : inFlight) {
            since = Math.min(since, io.overdueSince);
        }
        if (inFlight.isEmpty()) {
            activity.rests();
        } else {
            activity.waitsSince(since);
        }
    }

    private final class Pending implements Namespace.Waiter {
        private final long startedAt;
        private long overdueSince;

        Pending(long startedAt) {
            this.startedAt = startedAt;
            overdueSince = startedAt;
        }

        @Override
        public void dueAt(long time) {
            overdueSince = time;
            reportWait();
        }

        @Override
        public void requeued() {
            dueAt(startedAt);
        }

        @Override
        public void ended(boolean succeeded) {
            inFlight.remove(this);
            reportWait();
            if (succeeded) {
                process.report().operation(startedAt, load.blockBytes());
            } else {
                process.report().error();
                stopped = namespace.isGone();
                nextAt = Math.max(nextAt, process.now() + PAUSE_AFTER_ERROR);
            }
            issue();
        }
    }
}
