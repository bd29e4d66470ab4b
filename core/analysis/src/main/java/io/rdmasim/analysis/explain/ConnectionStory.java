package io.rdmasim.analysis.explain;

import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One wanted connection through all its attempts: which events, on either host or between them, are about it. */
public final class ConnectionStory implements Predicate<Occurrence> {
    private static final List<String> CONTEXT = List.of("fault.begin", "fault.end", "port.state");

    private final LidBook lids = new LidBook();
    private final int host;
    private final long app;
    private final long connection;

    /** By when each began. */
    private final NavigableMap<Long, End> attempts = new TreeMap<>();

    private final Set<Long> ids = new HashSet<>();
    private final BitSet hosts = new BitSet();

    /** {@code app} is a place in the scenario. */
    public ConnectionStory(int host, int app, int connection) {
        this.host = host;
        this.app = app;
        this.connection = connection;
        hosts.set(host);
    }

    /** It must be shown all notable events before it is asked about any. */
    public void learn(Occurrence event) {
        lids.add(event);
        int peer = lids.nodeIn(event, "peer");
        if (isOwn(event)) {
            attempts.merge(
                    event.get("since"), End.of(event, peer), (known, later) -> later.peerQpn() == 0 ? known : later);
            ids.add(event.get("local_id"));
            ids.remove(0L);
            hosts.set(peer < 0 ? host : peer);
        }
    }

    public boolean isEmpty() {
        return attempts.isEmpty();
    }

    public int host() {
        return host;
    }

    /** The active side and its peers. */
    public BitSet hosts() {
        return (BitSet) hosts.clone();
    }

    public int nodeIn(Occurrence event, String field) {
        return lids.nodeIn(event, field);
    }

    @Override
    public boolean test(Occurrence event) {
        String type = event.type().name();
        if (type.startsWith("packet.")) {
            return isPacket(event);
        }
        if (!hosts.get(event.node()) || type.startsWith("connection.")) {
            return isOwn(event);
        }
        boolean active = event.node() == host;
        if (event.is("rdma_cm.error")) {
            return active && attempts.containsKey(event.get("since")) && hosts.get(Math.max(0, nodeIn(event, "peer")));
        }
        return CONTEXT.contains(type)
                || ids.contains(event.get(active ? "local_id" : "remote_id"))
                || (!active
                        && (ids.contains(event.get("new_id"))
                                || attempts.values().stream()
                                        .anyMatch(
                                                end -> end.remoteId() != 0 && end.remoteId() == event.get("local_id"))))
                || (event.get("local_id") == 0 && usesQp(event.node(), event.get("qpn"), event.time()));
    }

    private boolean isPacket(Occurrence packet) {
        int from = nodeIn(packet, "from");
        int to = nodeIn(packet, "to");
        if (from < 0 || to < 0 || !hosts.get(from) || !hosts.get(to)) {
            return false;
        }
        String kind = packet.label("packet");
        return kind.startsWith("cm.")
                ? ids.contains(packet.get(from == host ? "from_id" : "to_id"))
                : kind.startsWith("rc.") && usesQp(to, packet.get("to_id"), packet.time());
    }

    /** A number may go to another connection later, so only the attempt of that time counts. */
    private boolean usesQp(int node, long qpn, long time) {
        Map.Entry<Long, End> attempt = attempts.floorEntry(time);
        return qpn != 0
                && attempt != null
                && qpn
                        == (node == host
                                ? attempt.getValue().qpn()
                                : attempt.getValue().peerQpn());
    }

    private boolean isOwn(Occurrence event) {
        return event.node() == host
                && event.type().name().startsWith("connection.")
                && event.get("app") == app
                && event.get("connection") == connection;
    }
}
