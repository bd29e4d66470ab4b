package io.rdmasim.sim.ulp.ipoib;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The host's ARP cache, with Linux's timers: three requests a second apart, and a new check after 30 s. */
final class ArpCache {
    private static final int REQUESTS = 3;
    private static final long REACHABLE = 30 * SECOND;

    private final IpStack stack;
    private final Clock clock;
    private final Map<Gid, Neighbour> neighbours = new LinkedHashMap<>();

    ArpCache(IpStack stack, Clock clock) {
        this.stack = stack;
        this.clock = clock;
    }

    /**
     * Resolves an address and passes it to {@code then}, or null if nobody answers. A stale entry is used while it is
     * checked.
     */
    void resolve(Gid ip, Consumer<@Nullable LinkAddress> then) {
        Neighbour neighbour = neighbours.computeIfAbsent(ip, Neighbour::new);
        if (!neighbour.retry.isArmed()
                && (neighbour.address == null || clock.now() - neighbour.updatedAt > REACHABLE)) {
            neighbour.ask();
        }
        if (neighbour.address == null) {
            neighbour.waiting.add(then);
        } else {
            then.accept(neighbour.address);
        }
    }

    /** Learns a sender's address. An ARP message meant for another host only updates an existing entry. */
    void heard(Gid ip, LinkAddress address, boolean forUs) {
        Neighbour neighbour = forUs ? neighbours.computeIfAbsent(ip, Neighbour::new) : neighbours.get(ip);
        if (neighbour != null) {
            neighbour.update(address);
        }
    }

    /** Repeats the pending ARP requests, because the earlier ones may have found no interface with a carrier. */
    void askAgain() {
        neighbours.values().stream().filter(each -> each.retry.isArmed()).forEach(each -> stack.askFor(each.ip));
    }

    private final class Neighbour {
        final Gid ip;
        final Timer retry = clock.timer(this::ask);
        final List<Consumer<@Nullable LinkAddress>> waiting = new ArrayList<>(0);

        @Nullable
        LinkAddress address;

        long updatedAt;
        private int asked;

        Neighbour(Gid ip) {
            this.ip = ip;
        }

        void ask() {
            if (asked++ == REQUESTS) {
                update(null);
            } else {
                retry.arm(SECOND);
                stack.askFor(ip);
            }
        }

        void update(@Nullable LinkAddress found) {
            if (address != null && !address.equals(found)) {
                stack.forget(address);
            }
            address = found;
            updatedAt = clock.now();
            asked = 0;
            retry.cancel();
            List<Consumer<@Nullable LinkAddress>> callbacks = new ArrayList<>(waiting);
            waiting.clear();
            callbacks.forEach(then -> then.accept(found));
        }
    }
}
