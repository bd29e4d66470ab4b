package io.rdmasim.sim.host.ethernet;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.nic.PeerMac;
import io.rdmasim.sim.wire.NeighbourMessage;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/** Caches the MACs of a port's neighbours, with Linux's default timers. A stale entry is used while it is probed. */
public final class NeighbourCache {
    private static final long PROBE_INTERVAL = SECOND;
    private static final int PROBES = 3;
    private static final long REACHABLE_TIME = 30 * SECOND;

    /** The most bytes queued for an unresolved neighbour (unres_qlen_bytes). Beyond it the oldest packet is dropped. */
    private static final int MAX_HELD_BYTES = 212_992;

    private final Clock clock;
    private final Consumer<Gid> ask;
    private final ObjLongConsumer<Packet> send;
    private final Consumer<Packet> discard;
    private final Map<Gid, Entry> entries = new LinkedHashMap<>();

    NeighbourCache(Clock clock, Consumer<Gid> ask, ObjLongConsumer<Packet> send, Consumer<Packet> discard) {
        this.clock = clock;
        this.ask = ask;
        this.send = send;
        this.discard = discard;
    }

    /** Tells whether the neighbour has answered: at once if it is known, and at the latest after {@code timeout}. */
    public void resolve(Gid address, long timeout, Consumer<Boolean> outcome) {
        Entry entry = use(address);
        if (entry.isKnown()) {
            outcome.accept(true);
            return;
        }
        entry.waiters.add(outcome);
        clock.after(timeout, () -> {
            if (entry.waiters.remove(outcome)) {
                outcome.accept(false);
            }
        });
    }

    /**
     * Returns a holder for the neighbour's MAC that the caller may keep. It is already filled in if the MAC is cached,
     * and otherwise when the neighbour next answers.
     */
    public PeerMac lookUp(Gid address) {
        return use(address).kept;
    }

    void send(Packet packet) {
        Entry entry = use(packet.route().destination());
        if (entry.isKnown()) {
            send.accept(packet, entry.kept.get());
            return;
        }
        entry.held.add(packet);
        entry.heldBytes += packet.wireLength();
        while (entry.heldBytes > MAX_HELD_BYTES) {
            discard.accept(entry.release());
        }
    }

    void learn(Gid address, long mac) {
        Entry entry = entries.computeIfAbsent(address, Entry::new);
        entry.kept.learn(mac);
        entry.confirmedAt = clock.now();
        entry.probe.cancel();
        while (!entry.held.isEmpty()) {
            send.accept(entry.release(), mac);
        }
        List<Consumer<Boolean>> waiters = List.copyOf(entry.waiters);
        entry.waiters.clear();
        waiters.forEach(waiter -> waiter.accept(true));
    }

    void forget() {
        entries.values().forEach(Entry::forget);
    }

    private Entry use(Gid address) {
        Entry entry = entries.computeIfAbsent(address, Entry::new);
        if (!entry.probe.isArmed() && (!entry.isKnown() || clock.now() - entry.confirmedAt > REACHABLE_TIME)) {
            entry.probesLeft = PROBES;
            entry.probe();
        }
        return entry;
    }

    private final class Entry {
        final Gid address;
        final Timer probe = clock.timer(this::probe);
        final ArrayDeque<Packet> held = new ArrayDeque<>(0);
        final Set<Consumer<Boolean>> waiters = new LinkedHashSet<>();

        /** Replaced when the neighbour is forgotten, so that queue pairs which hold the old one keep the MAC. */
        PeerMac kept = new PeerMac();

        long confirmedAt;
        int probesLeft;
        int heldBytes;

        Entry(Gid address) {
            this.address = address;
        }

        boolean isKnown() {
            return kept.get() != NeighbourMessage.UNKNOWN;
        }

        void forget() {
            if (isKnown()) {
                kept = new PeerMac();
            }
        }

        Packet release() {
            heldBytes -= held.element().wireLength();
            return held.remove();
        }

        /**
         * Sends the next probe. After the last one the entry fails, and a new round starts only if a caller still
         * waits.
         */
        void probe() {
            if (probesLeft == 0) {
                forget();
                while (!held.isEmpty()) {
                    discard.accept(release());
                }
                probesLeft = waiters.isEmpty() ? 0 : PROBES;
            }
            if (probesLeft > 0) {
                probesLeft--;
                probe.arm(PROBE_INTERVAL);
                ask.accept(address);
            }
        }
    }
}
