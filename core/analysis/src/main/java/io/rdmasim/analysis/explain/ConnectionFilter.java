package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Selects the events of one of an app's connections, through all its attempts, on both hosts and on the path between
 * them. For apps that do not number their connections, {@link #between} selects all that passes between two hosts.
 */
public final class ConnectionFilter implements Predicate<Event> {
    private static final int ANY_APP = -1;

    private final LidOwners lids = new LidOwners();
    private final int host;
    private final long app;
    private final long connection;

    /** The attempts to make the connection, by when each began. */
    private final NavigableMap<Long, End> attempts = new TreeMap<>();

    private final Set<Integer> ids = new HashSet<>();
    private final BitSet hosts = new BitSet();

    /** Creates a filter. {@code app} is the app's index in the scenario. */
    public ConnectionFilter(int host, int app, int connection) {
        this.host = host;
        this.app = app;
        this.connection = connection;
        hosts.set(host);
    }

    /** Creates a filter for every connection and datagram between two adapters. */
    public static ConnectionFilter between(int host, int peer) {
        ConnectionFilter filter = new ConnectionFilter(host, ANY_APP, 0);
        filter.hosts.set(peer);
        return filter;
    }

    /** Learns the connection's ids and queue pairs. Pass all notable events here before calling {@link #test}. */
    public void learn(Event event) {
        lids.add(event);
        if (event instanceof ConnectionEvent own && isOwn(own)) {
            int peer = lids.peerOf(own);
            attempts.merge(
                    own.side().since(), End.of(own, peer), (known, later) -> later.peerQpn() == 0 ? known : later);
            if (own.localId() != 0) {
                ids.add(own.localId());
            }
            hosts.set(peer < 0 ? host : peer);
        }
    }

    public boolean isEmpty() {
        return attempts.isEmpty();
    }

    public int host() {
        return host;
    }

    /** Returns the active side's host and its peers. */
    public BitSet hosts() {
        return (BitSet) hosts.clone();
    }

    boolean isPair() {
        return app == ANY_APP;
    }

    int senderOf(PacketEvent packet) {
        return lids.senderOf(packet);
    }

    @Override
    public boolean test(Event event) {
        if (isPair()) {
            return event instanceof PacketEvent packet
                    ? joins(lids.senderOf(packet), lids.receiverOf(packet))
                    : joins(event.node(), lids.peerOf(event)) || (hosts.get(event.node()) && isContext(event));
        }
        if (event instanceof PacketEvent packet) {
            return isPacket(packet);
        }
        if (event instanceof ConnectionEvent change) {
            return isOwn(change);
        }
        if (!hosts.get(event.node())) {
            return false;
        }
        boolean active = event.node() == host;
        if (event instanceof RdmaCmEvent.IdError error) {
            return active && isOfAttempt(error);
        }
        return isContext(event)
                || ids.contains(active ? event.localId() : event.remoteId())
                || (!active && isPassiveSide(event))
                || (event.localId() == 0 && usesQp(event.node(), event.qpn(), event.time()));
    }

    /** Tells whether an event concerns every connection of its node, as a fault or a change of a port's state does. */
    private static boolean isContext(Event event) {
        return event instanceof FaultEvent.Begin
                || event instanceof FaultEvent.End
                || event instanceof AppEvent.Failed
                || event instanceof ProgramEvent.Exited
                || event instanceof FabricEvent.PortStateChanged;
    }

    /** An id that has sent nothing is known only by when it was made and by its peer, whose address may be no host's. */
    private boolean isOfAttempt(RdmaCmEvent.IdError error) {
        End attempt = attempts.get(error.side().since());
        int peer = lids.peerOf(error);
        return attempt != null && (peer < 0 ? attempt.peer() < 0 : hosts.get(peer));
    }

    private boolean joins(int one, int other) {
        return one >= 0 && other >= 0 && one != other && hosts.get(one) && hosts.get(other);
    }

    private boolean isPassiveSide(Event event) {
        return (event instanceof IbCmEvent.Stale stale && ids.contains(stale.newId()))
                || attempts.values().stream().anyMatch(end -> end.remoteId() != 0 && end.remoteId() == event.localId());
    }

    private boolean isPacket(PacketEvent packet) {
        int from = lids.senderOf(packet);
        int to = lids.receiverOf(packet);
        if (from < 0 || to < 0 || !hosts.get(from) || !hosts.get(to)) {
            return false;
        }
        PacketEvent.Headers headers = packet.headers();
        return headers.isCm()
                ? ids.contains(from == host ? headers.fromId() : headers.toId())
                : headers.isRc() && usesQp(to, headers.toId(), packet.time());
    }

    /** Tells whether the connection had this QPN at this time. A QPN may later be reused by another connection. */
    private boolean usesQp(int node, long qpn, long time) {
        Map.Entry<Long, End> attempt = attempts.floorEntry(time);
        return qpn != 0
                && attempt != null
                && qpn
                        == (node == host
                                ? attempt.getValue().qpn()
                                : attempt.getValue().peerQpn());
    }

    private boolean isOwn(ConnectionEvent event) {
        return event.node() == host && event.app() == app && event.connection() == connection;
    }
}
