package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Activity;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import org.agrona.collections.LongArrayList;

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

    /** When each I/O in flight began, oldest first. */
    private final LongArrayList inFlight = new LongArrayList();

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
            inFlight.addLong(now);
            activity.waitsSince(inFlight.getLong(0));
            nextAt = now + load.gap();
            boolean writes = process.random().nextDouble() < load.writeShare();
            namespace.submit(
                    Command.io(writes, process.random().nextInt(BLOCKS), load.blockBytes()),
                    succeeded -> ended(now, succeeded));
        }
    }

    private void ended(long startedAt, boolean succeeded) {
        inFlight.removeLong(startedAt);
        if (inFlight.isEmpty()) {
            activity.rests();
        } else {
            activity.waitsSince(inFlight.getLong(0));
        }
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
