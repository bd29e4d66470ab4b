package io.rdmasim.sim.ulp.ipoib;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.wire.PathRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** An interface's cache of paths. Each is queried at its first use, and kept until a flush. */
final class PathTable {
    /** How many packets may wait for one unresolved path or one unfinished connection (IPOIB_MAX_PATH_REC_QUEUE). */
    static final int MOST_WAITING = 3;

    record Route(PathRecord path, AddressHandle handle) {}

    private record Lookup(Runnable cancel, List<Consumer<Route>> waiting) {}

    private final IpoibInterface owner;
    private final PathClient client;
    private final Map<Gid, Route> known = new LinkedHashMap<>();
    private final Map<Gid, Lookup> lookups = new LinkedHashMap<>();

    PathTable(IpoibInterface owner, PathClient client) {
        this.owner = owner;
        this.client = client;
    }

    /**
     * Passes the route to {@code use} once it is known. {@code use} never runs if the lookup fails or too many already
     * wait.
     */
    void withRoute(Gid to, Consumer<Route> use) {
        Route route = known.get(to);
        if (route != null) {
            use.accept(route);
            return;
        }
        List<Consumer<Route>> waiting = lookups.computeIfAbsent(to, this::lookUp).waiting;
        if (waiting.size() < MOST_WAITING) {
            waiting.add(use);
        }
    }

    void flush() {
        lookups.values().forEach(lookup -> lookup.cancel.run());
        lookups.clear();
        invalidate();
    }

    /** Forgets the known paths, so that each is queried again at its next use. Lookups in progress continue. */
    void invalidate() {
        known.values().forEach(route -> owner.retire(route.handle));
        known.clear();
    }

    private Lookup lookUp(Gid to) {
        owner.log("Start path record lookup for %s MTU > 0", LinkAddress.inFull(to));
        return new Lookup(
                client.find(0, to, SECOND, path -> found(to, path), error -> {
                    owner.log("PathRec status %d for GID %s", -error.number(), LinkAddress.inFull(to));
                    lookups.remove(to);
                    owner.pathFailed(to);
                }),
                new ArrayList<>());
    }

    private void found(Gid to, PathRecord path) {
        owner.log("PathRec LID 0x%04x for GID %s", path.dlid(), LinkAddress.inFull(to));
        Route route = new Route(
                path,
                owner.driver
                        .pd()
                        .createAh(AhAttributes.local(owner.port.number(), path.dlid())
                                .withServiceLevel(path.serviceLevel())));
        known.put(to, route);
        requireNonNull(lookups.remove(to)).waiting.forEach(use -> use.accept(route));
    }
}
