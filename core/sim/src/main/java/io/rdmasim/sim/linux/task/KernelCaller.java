package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;

/**
 * A job as the verbs and rdma_cm models see it. Events go into its files at once, whether or not its threads run, and the
 * thread that is in a call pays that call's costs.
 */
final class KernelCaller implements Caller {
    private final Clock clock;
    private final Cpu cpu;
    private final Caller app;
    private long owed;

    KernelCaller(Clock clock, Cpu cpu, Caller app) {
        this.clock = clock;
        this.cpu = cpu;
        this.app = app;
    }

    /** Returns the time that has been charged since this was last called. */
    long takeCharges() {
        long charged = owed;
        owed = 0;
        return charged;
    }

    @Override
    public void charge(Cost cost) {
        owed += cpu.time(cost);
    }

    @Override
    public long timeFor(Cost cost) {
        return cpu.time(cost);
    }

    @Override
    public void post(Runnable callback) {
        clock.after(0, callback);
    }

    @Override
    public void postAwake(Runnable callback) {
        post(callback);
    }

    @Override
    public void spin(String what) {
        // Simulated time passes with a real program's calls, so it may poll as often as it likes.
    }

    @Override
    public boolean isPaused() {
        return app.isPaused();
    }
}
