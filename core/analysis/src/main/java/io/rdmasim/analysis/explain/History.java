package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run's notable events, indexed by whom they concern. Every list is in the order of time. */
final class History {
    /** What an index is by. */
    private enum Index {
        /** A side's own events. */
        OWN_ID,
        OWN_QP,
        /** For an id that has neither of those yet: when it was made. */
        OWN_BIRTH,
        /** What its peer, or a stale connection, did to an id. */
        PEERS_VIEW,
        /** Packets that were dropped or delayed. */
        CM_PACKETS,
        QP_PACKETS,
        SA_PACKETS,
        ADDRESS_PACKETS,
        SMP_PACKETS,
        /** What the subnet administrator recorded about a host. */
        SA_VIEW
    }

    private record Key(Index index, int node, long number) {}

    private record Kind(String type, int node) {}

    private final Topology topology;
    private final LidBook lids = new LidBook();
    private final Map<Kind, List<Occurrence>> byKind = new HashMap<>();
    private final Map<Key, List<Occurrence>> byKey = new HashMap<>();
    private long longestDelay;

    History(Topology topology, List<Occurrence> events) {
        this.topology = topology;
        events.forEach(lids::add);
        for (Occurrence event : events) {
            if (event.type().name().startsWith("packet.")) {
                indexPacket(event);
            } else {
                byKind.computeIfAbsent(new Kind(event.type().name(), event.node()), unused -> new ArrayList<>())
                        .add(event);
                indexSide(event);
            }
        }
    }

    String name(int node) {
        return node < 0 || node >= topology.nodes().size()
                ? "an unknown peer"
                : topology.node(node).name();
    }

    String name(Occurrence event) {
        return name(event.node());
    }

    int nodeIn(Occurrence event, String field) {
        return lids.nodeIn(event, field);
    }

    End endOf(Occurrence event) {
        return End.of(event, nodeIn(event, "peer"));
    }

    /** Both bounds count. */
    List<Occurrence> of(String type, int node, long from, long until) {
        return between(byKind.getOrDefault(new Kind(type, node), List.of()), from, until);
    }

    Optional<Occurrence> last(String type, int node, long until, Predicate<Occurrence> suits) {
        List<Occurrence> earlier = of(type, node, 0, until);
        return IntStream.rangeClosed(1, earlier.size())
                .mapToObj(back -> earlier.get(earlier.size() - back))
                .filter(suits)
                .findFirst();
    }

    Optional<Occurrence> first(String type, int node, long from, Predicate<Occurrence> suits) {
        return of(type, node, from, Time.NEVER).stream().filter(suits).findFirst();
    }

    /** What a side recorded of itself, the lower layers first within an instant. A QP's number may have been used before. */
    Stream<Occurrence> own(End end, long until) {
        return Stream.of(
                        find(Index.OWN_QP, end.node(), end.qpn(), end.since(), until),
                        find(Index.OWN_ID, end.node(), end.localId(), 0, until))
                .flatMap(List::stream)
                .filter(event ->
                        event.get("local_id") == 0 || end.localId() == 0 || event.get("local_id") == end.localId())
                .sorted(Comparator.comparingLong(Occurrence::time));
    }

    /** The errors of ids that have sent nothing. Those that were made together, for one peer, are not told apart. */
    Stream<Occurrence> early(End end, long until) {
        return find(Index.OWN_BIRTH, end.node(), end.since() + 1, 0, until).stream()
                .filter(event -> nodeIn(event, "peer") == end.peer());
    }

    List<Occurrence> peersView(End end, long until) {
        return find(Index.PEERS_VIEW, end.node(), end.localId(), 0, until);
    }

    List<Occurrence> cmPackets(End end, long from, long until) {
        return Stream.of(
                        packets(Index.CM_PACKETS, end.node(), end.localId(), from, until),
                        packets(Index.CM_PACKETS, end.peer(), end.remoteId(), from, until))
                .flatMap(List::stream)
                .distinct()
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /** Both ways. A queue pair whose address is no node's is known by its number alone. */
    List<Occurrence> qpPackets(End end, long from, long until) {
        return Stream.concat(
                        packets(Index.QP_PACKETS, end.peer(), end.peerQpn(), from, until).stream()
                                .filter(packet -> nodeIn(packet, "from") == end.node()),
                        packets(Index.QP_PACKETS, end.node(), end.qpn(), from, until).stream()
                                .filter(packet -> nodeIn(packet, "from") == end.peer()))
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /** A host's queries to the subnet administrator, and the answers. */
    List<Occurrence> saPackets(int host, long from, long until) {
        return packets(Index.SA_PACKETS, host, 1, from, until);
    }

    /** The subnet managers' packets that a fault has hit. */
    List<Occurrence> smpPackets(long from, long until) {
        return packets(Index.SMP_PACKETS, 0, 1, from, until);
    }

    List<Occurrence> saView(int host, long from, long until) {
        return find(Index.SA_VIEW, host, 1, from, until);
    }

    /** ARP between two hosts. Over IPoIB that is any datagram which either lost on its own link, or sent to the other. */
    List<Occurrence> addressPackets(int asker, int owner, long from, long until) {
        return Stream.of(asker, owner)
                .flatMap(sender -> packets(Index.ADDRESS_PACKETS, sender, 1, from, until).stream())
                .filter(packet -> {
                    int to = nodeIn(packet, "to");
                    return to < 0 ? isAt(packet, asker) || isAt(packet, owner) : to == asker || to == owner;
                })
                .sorted(Observation.TIMELINE)
                .toList();
    }

    private boolean isAt(Occurrence packet, int host) {
        PortRef port = new PortRef(packet.node(), (int) packet.get("port"));
        return packet.node() == host
                || (topology.cableAt(port) != null && topology.peerOf(port).node() == host);
    }

    private void indexPacket(Occurrence packet) {
        longestDelay = Math.max(longestDelay, packet.get("added"));
        String kind = packet.label("packet");
        int from = nodeIn(packet, "from");
        int to = nodeIn(packet, "to");
        if (kind.startsWith("cm.")) {
            put(Index.CM_PACKETS, from, packet.get("from_id"), packet);
            put(Index.CM_PACKETS, to, packet.get("to_id"), packet);
        } else if (kind.startsWith("rc.")) {
            put(Index.QP_PACKETS, to, packet.get("to_id"), packet);
        } else if (kind.equals("sa.path")) {
            put(Index.SA_PACKETS, from, 1, packet);
            put(Index.SA_PACKETS, to, from == to ? 0 : 1, packet);
        } else if (kind.equals("smp")) {
            put(Index.SMP_PACKETS, 0, packet.get("fault") < 0 ? 0 : 1, packet);
        } else if (kind.equals("arp") || kind.equals("ud.send")) {
            put(Index.ADDRESS_PACKETS, from, 1, packet);
        }
    }

    private void indexSide(Occurrence event) {
        int peer = nodeIn(event, "peer");
        switch (event.type().name()) {
            case "sa.behind" -> put(Index.SA_VIEW, peer, 1, event);
            case "cm.refused", "cm.close", "cm.rejected" -> put(Index.PEERS_VIEW, peer, event.get("remote_id"), event);
            case "cm.stale" -> {
                put(Index.PEERS_VIEW, peer, event.get("new_id"), event);
                put(Index.PEERS_VIEW, event.node(), event.get("waiting_id"), event);
            }
            case "rdma_cm.error" -> put(Index.OWN_BIRTH, event.node(), event.get("since") + 1, event);
            default -> {}
        }
        if (event.type().indexOf("since") >= 0 && !event.is("connection.established")) {
            put(Index.OWN_ID, event.node(), event.get("local_id"), event);
            put(Index.OWN_QP, event.node(), event.get("qpn"), event);
        }
    }

    /** Nothing is filed under 0, which stands for an id that is not known. */
    private void put(Index index, int node, long number, Occurrence event) {
        if (number != 0) {
            byKey.computeIfAbsent(new Key(index, node, number), unused -> new ArrayList<>(2))
                    .add(event);
        }
    }

    /** A delay counts for as long as it lasts. */
    private List<Occurrence> packets(Index index, int node, long number, long from, long until) {
        return find(index, node, number, from - longestDelay, until).stream()
                .filter(packet -> packet.time() + packet.get("added") >= from)
                .toList();
    }

    private List<Occurrence> find(Index index, int node, long number, long from, long until) {
        return between(byKey.getOrDefault(new Key(index, node, number), List.of()), from, until);
    }

    private static List<Occurrence> between(List<Occurrence> events, long from, long until) {
        int first = countUpTo(events, from - 1);
        return events.subList(first, Math.max(first, countUpTo(events, until)));
    }

    private static int countUpTo(List<Occurrence> events, long time) {
        int low = 0;
        for (int high = events.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (events.get(middle).time() <= time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
