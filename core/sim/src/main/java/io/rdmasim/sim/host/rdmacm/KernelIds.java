package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.wire.IpCmHeader;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A kernel driver's rdma_cm ids. Their handlers run on the kernel's own queues and hold the id's lock. A slow handler
 * therefore delays other ids, and a caller that destroys its id has to wait for it.
 */
public final class KernelIds extends IdChannel {
    private final Clock clock;
    private final Cpu cpu;
    private final Set<CmId> locked = new LinkedHashSet<>();

    /** For each locked id that a caller waits to destroy, the timer that wakes that caller. */
    private final Map<CmId, Timer> sleepers = new LinkedHashMap<>();

    KernelIds(RdmaCm rdmaCm, Caller thread, CmaDevice device, Supplier<Device> context, Clock clock, Cpu cpu) {
        super(rdmaCm, thread, device, adapter -> context.get());
        this.clock = clock;
        this.cpu = cpu;
    }

    public CmId createSdpId(CmEventHandler handler) {
        return add(new ConnectedId(this, home, ServiceSpace.SDP, handler));
    }

    /** Returns the source and destination addresses of an id, whose address must be resolved. */
    public IpCmHeader addressesOf(CmId id) {
        return ((RdmaId) id).header();
    }

    /**
     * Prolongs the running ADDR_RESOLVED handler by {@code duration}, and then runs {@code rest}. The handler holds the
     * id's lock and blocks the address queue meanwhile.
     */
    public void takeTime(CmId id, long duration, Runnable rest) {
        locked.add(id);
        rdmaCm.addressQueue.prolong(duration, () -> {
            locked.remove(id);
            run((RdmaId) id, rest);
        });
    }

    /** Destroys the id and then runs {@code returned}. Like rdma_destroy_id, it first waits for a running handler. */
    public void destroy(CmId id, Runnable returned) {
        Runnable finish = () -> {
            sleepers.remove(id);
            id.destroy();
            returned.run();
        };
        if (locked.contains(id)) {
            sleepers.put(id, clock.timer(finish));
        } else {
            finish.run();
        }
    }

    @Override
    boolean showsRoutes() {
        return true;
    }

    @Override
    boolean spansAdapters() {
        return false;
    }

    @Override
    void queue(RdmaId id, Runnable read) {
        if (rdmaCm.addressQueue.isRunning()) {
            run(id, read);
        } else {
            // The handler is deferred because the layer below is in the middle of a step.
            clock.after(0, () -> run(id, read));
        }
    }

    @Override
    void addressFound(Runnable announce) {
        if (rdmaCm.addressQueue.isRunning()) {
            announce.run();
        } else {
            rdmaCm.addressQueue.add(announce);
        }
    }

    /**
     * Runs a handler, and then wakes a caller that waits to destroy the id. The wake-up starts again if another handler
     * runs before it has finished.
     */
    private void run(RdmaId id, Runnable handler) {
        if (!id.isDestroyed()) {
            handler.run();
        }
        Timer sleeper = sleepers.get(id);
        if (sleeper != null && !locked.contains(id)) {
            sleeper.arm(cpu.time(Cost.WAKE_UP));
        }
    }
}
