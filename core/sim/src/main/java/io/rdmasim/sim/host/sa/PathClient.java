package io.rdmasim.sim.host.sa;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.InformInfo;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.SaMad;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Finds paths from one port. With a cache, all who want the same path share one query and its answer. */
public final class PathClient {
    private static final long SUBSCRIBE_TIMEOUT = 3 * SECOND;

    private record Waiter(long serviceId, Consumer<PathRecord> found, Consumer<Errno> failed) {}

    private final MadLayer mads;
    private final Port port;
    private final Clock clock;
    private final PathCaching caching;
    private final Map<Gid, PathRecord> known = new LinkedHashMap<>();
    private final Map<Gid, List<Waiter>> asking = new LinkedHashMap<>();
    private boolean subscribed;

    public PathClient(MadLayer mads, Port port, Clock clock, PathCaching caching) {
        this.mads = mads;
        this.port = port;
        this.clock = clock;
        this.caching = caching;
        if (caching == PathCaching.SUBSCRIBED) {
            mads.register(MadLayer.REPORTS, this::reported);
        }
    }

    /** Finds a path and answers later, never during the call. Returns an action that cancels the query. */
    public Runnable find(long serviceId, Gid to, long timeout, Consumer<PathRecord> found, Consumer<Errno> failed) {
        if (caching == PathCaching.OFF) {
            long id = ask(serviceId, to, timeout, found, failed);
            return () -> mads.cancel(id);
        }
        PathRecord cached = known.get(to);
        if (cached != null) {
            Timer answer = clock.timer(() -> found.accept(cached.forService(serviceId)));
            answer.arm(0);
            return answer::cancel;
        }
        if (!asking.containsKey(to)) {
            subscribe();
            ask(
                    serviceId,
                    to,
                    timeout,
                    path -> {
                        known.put(to, path);
                        takeWaiters(to).forEach(waiter -> waiter.found.accept(path.forService(waiter.serviceId)));
                    },
                    error -> takeWaiters(to).forEach(waiter -> waiter.failed.accept(error)));
        }
        Waiter waiter = new Waiter(serviceId, found, failed);
        List<Waiter> waiters = asking.computeIfAbsent(to, unused -> new ArrayList<>());
        waiters.add(waiter);
        return () -> waiters.remove(waiter);
    }

    /** Forgets the cached paths and the subscription, after the port has changed or the administrator has lost it. */
    public void forget() {
        known.clear();
        subscribed = false;
    }

    private List<Waiter> takeWaiters(Gid to) {
        return List.copyOf(requireNonNull(asking.remove(to)));
    }

    /**
     * Sends a path query and returns its transaction id. A port in several partitions stands for a host with an
     * interface in each, so its query accepts any partition that both ports share.
     */
    private long ask(long serviceId, Gid to, long timeout, Consumer<PathRecord> found, Consumer<Errno> failed) {
        // OpenSM leaves the service id out of its answer, so it is put back below.
        long id = mads.newTransactionId();
        int pkey = port.settings().pkey(1) == 0 ? port.settings().pkey(0) | Pkey.FULL_MEMBER : 0;
        Mad query = PathRecord.query(id, serviceId, Gid.of(port.guid()), to, pkey);
        SaQuery.send(
                mads,
                port,
                query,
                timeout,
                response ->
                        found.accept(PathRecord.decode(SaMad.record(response)).forService(serviceId)),
                failed);
        return id;
    }

    private void subscribe() {
        if (caching == PathCaching.SUBSCRIBED && !subscribed) {
            Payload wanted = new InformInfo(Gid.ZERO, Notice.PORT_OUT_OF_SERVICE, true).encode();
            Mad request = SaMad.request(Mad.SET, mads.newTransactionId(), InformInfo.ATTRIBUTE, 0, wanted);
            SaQuery.send(mads, port, request, SUBSCRIBE_TIMEOUT, response -> {}, error -> forget());
            subscribed = true;
        }
    }

    private void reported(Mad report, Path from) {
        known.remove(Notice.decode(SaMad.record(report)).subject());
        mads.send(SaMad.response(report, Mad.STATUS_OK, List.of()), from);
    }
}
