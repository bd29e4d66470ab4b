package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.GlobalRoute;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The look-up of a peer's MAC that Linux makes on RoCE when a process sets a QP's path or makes an address handle
 * (ib_resolve_eth_dmac). The call sleeps until the peer answers, and fails with ETIMEDOUT after a second.
 */
public final class NeighbourLookup {
    private static final long TIMEOUT = SECOND;

    private NeighbourLookup() {}

    /**
     * Makes the look-up for a caller that can wait, and tells whether it was answered. It tells at once if the MAC is
     * known or not needed. {@code qpn} is 0 for an address handle.
     */
    public static void await(Adapter adapter, AhAttributes address, int qpn, Consumer<Boolean> outcome) {
        AdapterPort port = adapter.port(address.port());
        Gid peer = neighbourOn(port, address);
        if (peer == null) {
            outcome.accept(true);
            return;
        }
        long since = adapter.clock().now();
        requireNonNull(port.netdev()).neighbours().resolve(peer, TIMEOUT, answered -> {
            if (!answered) {
                Recorder recorder = adapter.recorder();
                Side side = new Side(Addresses.inEvents(peer, adapter.topology()), 0, 0, qpn, 0, since, since);
                recorder.emit(new VerbsEvent.NeighbourTimeout(recorder.now(), recorder.node(), side));
            }
            outcome.accept(answered);
        });
    }

    /** Returns the failure of a call whose look-up was not answered. */
    public static RdmaException timedOut(AhAttributes address) {
        return new RdmaException(
                Errno.ETIMEDOUT,
                "nobody answered the neighbour look-up for " + Addresses.text(requireNonNull(address.gid())));
    }

    /**
     * Stands in for the wait in a call that must return at once, as a Java app's does. The outcome is certain only if no host
     * has the address: the requests then go out, the thread is busy for the second, and the call fails.
     */
    static void failIfHopeless(VerbsContext context, AhAttributes address, int qpn) {
        Gid peer = neighbourOn(context.adapter.port(address.port()), address);
        if (peer != null && Addresses.ownerOf(peer, context.adapter.topology()) == null) {
            await(context.adapter, address, qpn, answered -> {});
            if (context.thread instanceof AppThread thread) {
                thread.occupy(TIMEOUT);
            }
            throw timedOut(address);
        }
    }

    /**
     * Tells whether the IP stack finds the way to an address. It does not for a group, nor for a link-local GID of RoCE v1,
     * which holds the MAC (ib_resolve_unicast_gid_dmac).
     */
    public static boolean isRouted(AdapterPort port, AhAttributes address) {
        if (port.netdev() == null) {
            return false;
        }
        GlobalRoute route = requireNonNull(port.resolve(address).global());
        return !route.destination().isMulticast()
                && !(route.type() == GidEntry.Type.ROCE_V1 && Addresses.isLinkLocal(route.destination()));
    }

    /** Returns the address to look up, or null if there is none. */
    private static @Nullable Gid neighbourOn(AdapterPort port, AhAttributes address) {
        Gid peer = address.gid();
        return peer != null && isRouted(port, address) && port.gids().indexOf(peer) < 0 ? peer : null;
    }
}
