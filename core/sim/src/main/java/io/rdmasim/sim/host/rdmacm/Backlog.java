package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.ConnParam;
import io.rdmasim.sim.observe.Counter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A listening id's requests that its process has not read yet. */
final class Backlog {
    private static final int MOST = 1024;

    private final RdmaId listener;
    private final int limit;
    private final Set<RdmaId> unread = new LinkedHashSet<>();

    Backlog(RdmaId listener, int wanted) {
        this.listener = listener;
        limit = wanted <= 0 ? MOST : Math.min(wanted, MOST);
    }

    /** Whether there is room for another request. If not, the request is counted as dropped. */
    boolean hasRoom() {
        boolean full = unread.size() == limit || listener.channel.isFull();
        if (full) {
            IdEvents.raised(listener, CmEvent.Type.CONNECT_REQUEST, 0);
            listener.recorder().count(Counter.CM_BACKLOG_DROPS);
        }
        return !full;
    }

    int unread() {
        return unread.size();
    }

    List<RdmaId> requests() {
        return List.copyOf(unread);
    }

    /** Queues the listener's CONNECT_REQUEST event for the new id {@code request}. */
    void announce(RdmaId request, ConnParam param) {
        request.state = RdmaId.State.REQUESTED;
        unread.add(listener.channel.add(request));
        IdEvents.raised(request, CmEvent.Type.CONNECT_REQUEST, 0);
        listener.channel.queue(request, () -> {
            unread.remove(request);
            listener.channel.requestRead();
            request.setHandler(listener.handler());
            request.deliver(CmEvent.Type.CONNECT_REQUEST, 0, param, null);
        });
    }

    /** Destroys the unread requests that match {@code which}, and so rejects them. */
    void refuse(Predicate<RdmaId> which) {
        unread.stream().filter(which).forEach(RdmaId::destroy);
        unread.removeIf(which);
    }
}
