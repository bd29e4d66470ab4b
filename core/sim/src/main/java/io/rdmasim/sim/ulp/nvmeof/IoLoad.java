package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;

/** Random I/O on one namespace, as fio makes it. It goes on after errors, until one shows that the device is gone. */
final class IoLoad {
    private static final int BLOCKS = 1 << 30;
    /** Failures can come at once, so without a pause they would never let time pass. */
    private static final long PAUSE_AFTER_ERROR = 100 * MILLISECOND;

    private final AppContext process;
    private final NvmeHost.Load load;
    private final Namespace namespace;
    private final AppTimer pace;
    private int inFlight;
    private long nextAt;
    private boolean stopped;

    IoLoad(AppContext process, NvmeHost.Load load, Namespace namespace) {
        this.process = process;
        this.load = load;
        this.namespace = namespace;
        pace = process.newTimer(this::issue);
    }

    void issue() {
        while (inFlight < load.depth() && !stopped) {
            long now = process.now();
            if (now < nextAt) {
                pace.arm(nextAt - now);
                return;
            }
            inFlight++;
            nextAt = now + load.gap();
            boolean writes = process.random().nextDouble() < load.writeShare();
            namespace.submit(
                    Command.io(writes, process.random().nextInt(BLOCKS), load.blockBytes()),
                    succeeded -> ended(now, succeeded));
        }
    }

    private void ended(long startedAt, boolean succeeded) {
        inFlight--;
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
