package io.rdmasim.sim.host.rdmacm;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A channel's ids, oldest first. They are linked through the ids, since a channel may hold millions. */
final class IdList {
    private @Nullable RdmaId oldest;
    private @Nullable RdmaId newest;

    @Nullable
    RdmaId oldest() {
        return oldest;
    }

    List<RdmaId> toList() {
        List<RdmaId> ids = new ArrayList<>();
        for (RdmaId id = oldest; id != null; id = id.newer) {
            ids.add(id);
        }
        return ids;
    }

    void add(RdmaId id) {
        if (contains(id)) {
            return;
        }
        id.older = newest;
        if (newest == null) {
            oldest = id;
        } else {
            newest.newer = id;
        }
        newest = id;
    }

    void remove(RdmaId id) {
        if (!contains(id)) {
            return;
        }
        if (id.older == null) {
            oldest = id.newer;
        } else {
            id.older.newer = id.newer;
        }
        if (id.newer == null) {
            newest = id.older;
        } else {
            id.newer.older = id.older;
        }
        id.older = null;
        id.newer = null;
    }

    /** An id is in one list at most, and is only ever looked for in that of its own channel. */
    private boolean contains(RdmaId id) {
        return id.older != null || id == oldest;
    }
}
