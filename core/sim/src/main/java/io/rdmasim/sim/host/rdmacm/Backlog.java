package io.rdmasim.sim.host.rdmacm;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A listening id's requests that its process has not read yet. */
final class Backlog {
    private static final int MOST = 1024;

    private final int limit;
    private final Set<RdmaId> unread = new LinkedHashSet<>();

    Backlog(int wanted) {
        limit = wanted <= 0 ? MOST : Math.min(wanted, MOST);
    }

    boolean isFull() {
        return unread.size() == limit;
    }

    int unread() {
        return unread.size();
    }

    List<RdmaId> requests() {
        return List.copyOf(unread);
    }

    void add(RdmaId request) {
        unread.add(request);
    }

    void read(RdmaId request) {
        unread.remove(request);
    }

    /** Destroys the unread requests that match {@code which}, and so rejects them. */
    void refuse(Predicate<RdmaId> which) {
        unread.stream().filter(which).forEach(RdmaId::destroy);
        unread.removeIf(which);
    }
}
