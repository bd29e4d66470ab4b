package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.api.EventChannel;
import io.rdmasim.api.PortSpace;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.verbs.Adapter;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Function;

/** One process's ids, and the queue by which their events reach it. */
public sealed class IdChannel implements EventChannel permits KernelIds, UserChannel {
    private record Unread(RdmaId id, Runnable read) {}

    final RdmaCm rdmaCm;
    final Caller thread;

    /** The adapter that the owner uses by default. */
    final CmaDevice home;

    /** Returns the owner's verbs context for an adapter. */
    final Function<Adapter, Device> contexts;

    private final IdList ids = new IdList();
    private final ArrayDeque<Unread> unread = new ArrayDeque<>();
    private final Runnable readOne = this::readUnlessPolled;
    private Runnable onReadable = () -> {};
    private boolean polled;

    // How many connect requests the owner has read in the busy time that began at countedSince.
    private int requests;
    private long countedSince;

    IdChannel(RdmaCm rdmaCm, Caller thread, CmaDevice home, Function<Adapter, Device> contexts) {
        this.home = home;
        this.contexts = contexts;
        this.rdmaCm = rdmaCm;
        this.thread = thread;
    }

    @Override
    public CmId createId(PortSpace space, CmEventHandler handler) {
        return add(
                space == PortSpace.TCP
                        ? new ConnectedId(this, home, ServiceSpace.TCP, handler)
                        : new DatagramId(this, home, ServiceSpace.UDP, handler));
    }

    @Override
    public void setPolled(boolean wanted) {
        if (polled && !wanted) {
            unread.forEach(event -> thread.post(readOne));
        }
        polled = wanted;
    }

    /** While the channel is polled, the kernel runs this for each event, so that a process can leave out idle polls. */
    public void onReadable(Runnable listener) {
        onReadable = listener;
    }

    @Override
    public boolean poll() {
        boolean found = read();
        if (!found) {
            thread.spin("an empty event channel was polled");
        }
        return found;
    }

    /** Returns the channel's ids, oldest first. */
    public List<RdmaId> ids() {
        return ids.toList();
    }

    /** Destroys all the channel's ids, as the kernel does when their owner has gone. */
    public void close() {
        while (destroyOldest()) {}
    }

    /** Destroys the oldest id, as one step of {@link #close}. Returns false if none was left. */
    public boolean destroyOldest() {
        RdmaId oldest = ids.oldest();
        if (oldest == null) {
            rdmaCm.closed(this);
            return false;
        }
        oldest.destroy();
        return true;
    }

    /** Whether the owner can ask a connected id for its addresses and its path. The Java API has no such call. */
    boolean showsRoutes() {
        return false;
    }

    /** Whether its ids may use every adapter of the machine. */
    boolean spansAdapters() {
        return true;
    }

    /** Whether listeners, and other ids that are only bound to an adapter, are lost when that adapter is removed. */
    boolean losesIdleIds() {
        return false;
    }

    /** Whether the channel holds so many ids or unread events that it must take no more. */
    boolean isFull() {
        return false;
    }

    /** Takes back queued events. Other channels leave them in place, and they deliver nothing when they are read. */
    void withdraw(List<Runnable> reads) {}

    /** Runs {@code announce}, which reports that an id's address has been resolved, perhaps after a wait for ARP. */
    void addressFound(Runnable announce) {
        announce.run();
    }

    void requestRead() {
        requests = requestsWhileBusy() + 1;
        countedSince = thread.busySince();
    }

    /** Returns how many connect requests the owner has read since it was last idle. */
    int requestsWhileBusy() {
        return countedSince == thread.busySince() ? requests : 0;
    }

    <T extends RdmaId> T add(T id) {
        ids.add(id);
        return id;
    }

    void remove(RdmaId id) {
        ids.remove(id);
    }

    void queue(RdmaId id, Runnable read) {
        unread.add(new Unread(id, read));
        if (polled) {
            onReadable.run();
        } else {
            thread.post(readOne);
        }
    }

    private void readUnlessPolled() {
        boolean unused = !polled && read();
    }

    /** Delivers the next event, skipping those of destroyed ids. Returns false if there was none. */
    private boolean read() {
        for (Unread event = unread.poll(); event != null; event = unread.poll()) {
            if (!event.id.isDestroyed()) {
                event.read.run();
                return true;
            }
        }
        return false;
    }
}
