package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.sim.host.os.AppThread;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One process's ids, and the queue by which their events reach it. */
public final class EventChannel {
    final RdmaCm rdmaCm;
    final AppThread thread;

    private final Set<RdmaId> ids = new LinkedHashSet<>();

    public EventChannel(RdmaCm rdmaCm, AppThread thread) {
        this.rdmaCm = rdmaCm;
        this.thread = thread;
    }

    public RdmaId createId(CmEventHandler handler) {
        RdmaId id = new RdmaId(this, handler);
        ids.add(id);
        return id;
    }

    /** In the order of their making. */
    public List<RdmaId> ids() {
        return List.copyOf(ids);
    }

    /** The process has exited, so the kernel destroys its ids. */
    public void close() {
        ids().forEach(RdmaId::destroy);
    }

    void remove(RdmaId id) {
        ids.remove(id);
    }
}
