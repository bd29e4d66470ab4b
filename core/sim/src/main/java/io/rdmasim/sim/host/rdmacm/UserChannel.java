package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.os.Caller;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A real program's event channel. Its events wait until the program reads them, and its ids have no QP of their own. */
public final class UserChannel extends IdChannel {
    /** The most ids and unread events that the programs of one machine may hold together. */
    public static final int LIMIT = 1 << 17;

    private record Queued(RdmaId id, Runnable read) {}

    private final ArrayDeque<Queued> events = new ArrayDeque<>();
    private final Runnable onEvent;

    UserChannel(RdmaCm rdmaCm, Caller caller, CmaDevice home, Runnable onEvent) {
        super(rdmaCm, caller, home, adapter -> {
            throw new IllegalStateException("a real program opens its own verbs contexts");
        });
        this.onEvent = onEvent;
    }

    /** Creates an id for connections or, if {@code datagrams} is set, for datagrams. */
    public UserId createId(ServiceSpace space, boolean datagrams, CmEventHandler handler) {
        requireRoom();
        return new UserId(add(
                datagrams ? new DatagramId(this, home, space, handler) : new ConnectedId(this, home, space, handler)));
    }

    public boolean hasEvent() {
        return !events.isEmpty();
    }

    /** Hands the oldest event to its id's handler. There must be one. */
    public void readEvent() {
        rdmaCm.heldForPrograms--;
        events.remove().read.run();
    }

    /** Takes an id over from another channel, with its unread events and the requests that those announce. */
    public void adopt(UserId id) {
        UserChannel from = (UserChannel) id.id.channel;
        Set<RdmaId> moving = new LinkedHashSet<>(List.of(id.id));
        moving.addAll(id.id.unreadRequests());
        List<Queued> unread =
                from.events.stream().filter(event -> moving.contains(event.id)).toList();
        for (RdmaId each : moving) {
            from.remove(each);
            each.channel = this;
            add(each);
        }
        unread.forEach(event -> queue(event.id, event.read));
    }

    void requireRoom() {
        if (isFull()) {
            throw new RdmaException(Errno.ENOMEM, "the machine's programs hold " + LIMIT + " ids and unread events");
        }
    }

    @Override
    boolean isFull() {
        return rdmaCm.heldForPrograms >= LIMIT;
    }

    @Override
    boolean showsRoutes() {
        return true;
    }

    @Override
    boolean losesIdleIds() {
        return true;
    }

    @Override
    <T extends RdmaId> T add(T id) {
        rdmaCm.heldForPrograms++;
        return super.add(id);
    }

    @Override
    void remove(RdmaId id) {
        rdmaCm.heldForPrograms--;
        super.remove(id);
        discard(event -> event.id == id);
    }

    @Override
    void queue(RdmaId id, Runnable read) {
        rdmaCm.heldForPrograms++;
        events.add(new Queued(id, read));
        onEvent.run();
    }

    @Override
    void withdraw(List<Runnable> reads) {
        discard(event -> reads.contains(event.read));
    }

    private void discard(Predicate<Queued> which) {
        int before = events.size();
        events.removeIf(which);
        rdmaCm.heldForPrograms -= before - events.size();
    }
}
