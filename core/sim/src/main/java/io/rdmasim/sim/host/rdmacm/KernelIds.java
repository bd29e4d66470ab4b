package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.wire.IpCmHeader;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A driver's ids. Their handlers run on the kernel's own queues and hold the id's lock, so a slow one delays other ids, and
 * whoever destroys the id has to wait for it.
 */
public final class KernelIds extends IdChannel {
    private final Clock clock;
    private final Cpu cpu;
    private final Set<CmId> locked = new LinkedHashSet<>();

    /** Those who wait for an id's lock, to destroy it. */
    private final Map<CmId, Timer> sleepers = new LinkedHashMap<>();

    KernelIds(RdmaCm rdmaCm, AppThread thread, CmaDevice device, Supplier<Device> context, Clock clock, Cpu cpu) {
        super(rdmaCm, thread, device, adapter -> context.get());
        this.clock = clock;
        this.cpu = cpu;
    }

    public CmId createSdpId(CmEventHandler handler) {
        return add(new ConnectedId(this, home, ServiceSpace.SDP, handler));
    }

    /** Of an id whose address is resolved. */
    public IpCmHeader addressesOf(CmId id) {
        return ((RdmaId) id).header();
    }

    /** In the handler of ADDR_RESOLVED: it goes on for this long on the address queue, and ends with {@code rest}. */
    public void takeTime(CmId id, long duration, Runnable rest) {
        locked.add(id);
        rdmaCm.addressQueue.prolong(duration, () -> {
            locked.remove(id);
            run((RdmaId) id, rest);
        });
    }

    /** rdma_destroy_id, which returns only when no handler is running. */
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
    boolean spansAdapters() {
        return false;
    }

    @Override
    void queue(RdmaId id, Runnable read) {
        if (rdmaCm.addressQueue.isRunning()) {
            run(id, read);
        } else {
            // Not at once: the layer below is in the middle of a step.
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

    /** Unlocking wakes a sleeper. If the next handler gets the lock before it is up, it has to be woken again. */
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
