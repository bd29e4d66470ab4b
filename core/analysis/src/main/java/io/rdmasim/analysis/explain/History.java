package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.SideEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's notable events, indexed by whom they concern. Every list is in the order of time. */
final class History {
    /** The node under which the SMPs of all managers are filed. */
    private static final int ANY_MANAGER = 0;

    private static final Set<PacketKind> RESPONSES =
            EnumSet.of(PacketKind.RC_ACK, PacketKind.RC_NAK, PacketKind.RC_READ_RESPONSE, PacketKind.RC_ATOMIC_ACK);

    private final Topology topology;
    private final List<Event> events;
    private final Distances distances;
    private final LidOwners lids = new LidOwners();
    private final Map<Class<?>, EventIndex<Event>> byKind = new HashMap<>();

    private final Map<Class<?>, List<Event>> ofClass = new HashMap<>();
    private final EventIndex<SideEvent> byId = new EventIndex<>();
    private final EventIndex<SideEvent> byQp = new EventIndex<>();

    /**
     * Errors by the time at which their id was created, which is all that identifies an id that has sent nothing. The
     * key is that time plus 1, because the index ignores the key 0.
     */
    private final EventIndex<RdmaCmEvent.IdError> byCreation = new EventIndex<>();

    private final EventIndex<FailureEvent> peersView = new EventIndex<>();
    private final EventIndex<SubnetEvent.SaBehind> saView = new EventIndex<>();

    private final EventIndex<Impaired> cmPackets = new EventIndex<>();
    private final EventIndex<Impaired> qpPackets = new EventIndex<>();
    private final EventIndex<Impaired> responsePackets = new EventIndex<>();
    private final EventIndex<Impaired> joinPackets = new EventIndex<>();
    private final EventIndex<SubnetEvent.NoPath> missingPaths = new EventIndex<>();
    private final EventIndex<Impaired> ucPackets = new EventIndex<>();
    private final EventIndex<IbCmEvent.RejSent> rejects = new EventIndex<>();
    private final EventIndex<Dropped> saDrops = new EventIndex<>();
    private final EventIndex<Impaired> saDelays = new EventIndex<>();
    private final EventIndex<Impaired> addressPackets = new EventIndex<>();
    private final EventIndex<Impaired> smpPackets = new EventIndex<>();
    private final EventIndex<FlowEvent.Marks> marks = new EventIndex<>();
    private long longestDelay;
    private @Nullable Deadlocks deadlocks;

    History(Topology topology, List<Event> events) {
        this.topology = topology;
        this.events = events;
        distances = new Distances(topology);
        events.forEach(lids::add);
        for (Event event : events) {
            ofClass.computeIfAbsent(event.getClass(), unused -> new ArrayList<>())
                    .add(event);
            if (event instanceof Impaired packet) {
                indexPacket(packet);
            } else {
                byKind.computeIfAbsent(event.getClass(), unused -> new EventIndex<>())
                        .put(event.node(), event);
                indexSide(event);
            }
        }
    }

    /** Returns the events of a stream that are of one kind. */
    static <T extends Event> Stream<T> only(Class<T> kind, Stream<? extends Event> events) {
        return events.filter(kind::isInstance).map(kind::cast);
    }

    String name(int node) {
        return node < 0 || node >= topology.nodes().size()
                ? "an unknown peer"
                : topology.node(node).name();
    }

    String name(Event event) {
        return name(event.node());
    }

    Distances distances() {
        return distances;
    }

    int peerOf(Event event) {
        return lids.peerOf(event);
    }

    int receiverOf(PacketEvent packet) {
        return lids.receiverOf(packet);
    }

    int senderOf(PacketEvent packet) {
        return lids.senderOf(packet);
    }

    /** Returns the node at the other end of the cable of a packet's port, or -1. */
    int farEndOf(PacketEvent packet) {
        PortRef port = new PortRef(packet.node(), packet.port());
        return topology.cableAt(port) == null ? -1 : topology.peerOf(port).node();
    }

    /** Returns the time of the run's last event. */
    long lastTime() {
        return events.isEmpty() ? 0 : events.get(events.size() - 1).time();
    }

    /** Returns the index of the ports that waited for each other. */
    Deadlocks deadlocks() {
        if (deadlocks == null) {
            deadlocks = new Deadlocks(this, topology);
        }
        return deadlocks;
    }

    End endOf(Event event) {
        return End.of(event, peerOf(event));
    }

    /** Tells whether any node recorded an event of one record class, which must not be a packet event. */
    boolean has(Class<? extends Event> kind) {
        return byKind.containsKey(kind);
    }

    /** Returns where switches marked the packets that a host sent. */
    List<FlowEvent.Marks> marksOf(int sender) {
        return marks.find(sender, 0, Time.NEVER);
    }

    /** Returns the events of one kind on all nodes. Only a family of several record classes scans the whole run, once. */
    <T extends Event> Stream<T> all(Class<T> kind) {
        return ofClass
                .computeIfAbsent(
                        kind,
                        unused -> kind.isRecord()
                                ? List.of()
                                : events.stream().filter(kind::isInstance).toList())
                .stream()
                .map(kind::cast);
    }

    /** Returns one node's events of one record class, which must not be a packet event. Both bounds are inclusive. */
    @SuppressWarnings("unchecked") // The index files each event under its own class.
    <T extends Record & Event> List<T> of(Class<T> kind, int node, long from, long until) {
        EventIndex<Event> index = byKind.get(kind);
        return index == null ? List.of() : (List<T>) (List<?>) index.find(node, from, until);
    }

    <T extends Record & Event> Optional<T> last(Class<T> kind, int node, long until, Predicate<T> suits) {
        List<T> earlier = of(kind, node, 0, until);
        return IntStream.rangeClosed(1, earlier.size())
                .mapToObj(back -> earlier.get(earlier.size() - back))
                .filter(suits)
                .findFirst();
    }

    <T extends Record & Event> Optional<T> first(Class<T> kind, int node, long from, Predicate<T> suits) {
        return of(kind, node, from, Time.NEVER).stream().filter(suits).findFirst();
    }

    /**
     * Returns the events that a side recorded about itself. Within one instant, those of its queue pair come first.
     * Events of an earlier queue pair with the same number are left out.
     */
    <T extends Event> Stream<T> own(Class<T> kind, End end, long until) {
        List<T> own = new ArrayList<>(2);
        for (List<SideEvent> filed : List.of(
                byQp.find(end.node(), end.qpn(), end.since(), until), byId.find(end.node(), end.localId(), 0, until))) {
            for (SideEvent event : filed) {
                if (kind.isInstance(event)
                        && (event.localId() == 0 || end.localId() == 0 || event.localId() == end.localId())) {
                    own.add(kind.cast(event));
                }
            }
        }
        own.sort(Comparator.comparingLong(Event::time));
        return own.stream();
    }

    /**
     * Returns the errors of an id that has sent nothing. Ids that were created at the same instant for the same peer
     * cannot be told apart.
     */
    Stream<RdmaCmEvent.IdError> errorsBeforeSending(End end, long until) {
        return byCreation.find(end.node(), end.since() + 1, 0, until).stream()
                .filter(event -> peerOf(event) == end.peer());
    }

    /**
     * Returns the events in which the peer refused, closed or rejected an id, or in which the id met a stale
     * connection.
     */
    List<FailureEvent> peersView(End end, long until) {
        return peersView.find(end.node(), end.localId(), 0, until);
    }

    List<Impaired> cmPackets(End end, long from, long until) {
        return Stream.concat(
                        packets(cmPackets, end.node(), end.localId(), from, until),
                        packets(cmPackets, end.peer(), end.remoteId(), from, until))
                .distinct()
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /** Returns a queue pair's dropped and delayed packets, in both directions. */
    List<Impaired> qpPackets(End end, long from, long until) {
        return Stream.concat(
                        packets(qpPackets, end.peer(), end.peerQpn(), from, until)
                                .filter(packet -> lids.senderOf(packet) == end.node()),
                        packets(qpPackets, end.node(), end.qpn(), from, until)
                                .filter(packet -> lids.senderOf(packet) == end.peer()))
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /**
     * Returns the dropped and delayed packets among a host's queries to the subnet administrator, and their answers.
     */
    List<Impaired> saPackets(int host, long from, long until) {
        return Stream.concat(saDrops(host, from, until).stream(), saDelays(host, from, until).stream())
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /** Returns only the drops among {@link #saPackets}. A storm has hundreds for each query, and they are not copied. */
    List<Dropped> saDrops(int host, long from, long until) {
        return saDrops.find(host, from, until);
    }

    List<Impaired> saDelays(int host, long from, long until) {
        return packets(saDelays, host, from, until).toList();
    }

    /** Returns the dropped and delayed UC packets for a queue pair. */
    List<Impaired> ucPackets(int node, int qpn, long until) {
        return packets(ucPackets, node, qpn, 0, until).toList();
    }

    /** Returns the dropped and delayed packets among a host's multicast joins, and their answers. */
    List<Impaired> joinPackets(int host, long from, long until) {
        return packets(joinPackets, host, from, until).toList();
    }

    /** Returns the dropped and delayed RC responses that a host sent, to whatever destination. */
    List<Impaired> responsesOf(int host, long from, long until) {
        return packets(responsePackets, host, from, until).toList();
    }

    /** Returns the REJs that were sent to a host. */
    List<IbCmEvent.RejSent> rejectsTo(int host, long from, long until) {
        return rejects.find(host, from, until);
    }

    /** Returns the answers in which the subnet administrator had no path for a host. */
    List<SubnetEvent.NoPath> missingPaths(int host, long from, long until) {
        return missingPaths.find(host, from, until);
    }

    /** Returns the last event of one kind that a queue pair recorded between two times. */
    <T extends Event> Optional<T> lastOfQp(Class<T> kind, int node, int qpn, long from, long until) {
        return only(kind, byQp.find(node, qpn, from, until).stream()).reduce((earlier, later) -> later);
    }

    /** Returns the subnet managers' packets that a fault has hit. */
    List<Impaired> smpPackets(long from, long until) {
        return packets(smpPackets, ANY_MANAGER, from, until).toList();
    }

    /** Returns what the subnet administrator recorded about a host's queries. */
    List<SubnetEvent.SaBehind> saView(int host, long from, long until) {
        return saView.find(host, from, until);
    }

    /**
     * Returns the dropped and delayed ARP packets between two hosts. Over IPoIB that includes any datagram which either
     * host lost on its own link, or sent to the other.
     */
    List<Impaired> addressPackets(int asker, int owner, long from, long until) {
        return Stream.of(asker, owner)
                .flatMap(sender -> packets(addressPackets, sender, from, until))
                .filter(packet -> {
                    int to = receiverOf(packet);
                    return to < 0 ? isAt(packet, asker) || isAt(packet, owner) : to == asker || to == owner;
                })
                .sorted(Observation.TIMELINE)
                .toList();
    }

    /** Returns the dropped and delayed datagrams and ARP packets that a host sent. */
    List<Impaired> datagramsOf(int host, long from, long until) {
        return packets(addressPackets, host, from, until).toList();
    }

    private boolean isAt(Impaired packet, int host) {
        return packet.node() == host || farEndOf(packet) == host;
    }

    private void indexPacket(Impaired packet) {
        longestDelay = Math.max(longestDelay, packet.added());
        PacketEvent.Headers headers = packet.headers();
        int from = lids.senderOf(packet);
        int to = lids.receiverOf(packet);
        if (headers.isCm()) {
            cmPackets.put(from, headers.fromId(), packet);
            cmPackets.put(to, headers.toId(), packet);
        } else if (headers.kind() == PacketKind.UC_SEND || headers.kind() == PacketKind.UC_WRITE) {
            ucPackets.put(to, headers.toId(), packet);
        } else if (headers.isRc()) {
            qpPackets.put(to, headers.toId(), packet);
            if (RESPONSES.contains(headers.kind())) {
                responsePackets.put(from, packet);
            }
        } else if (headers.kind() == PacketKind.SA_PATH && packet instanceof Dropped drop) {
            saDrops.putAtBoth(from, to, drop);
        } else if (headers.kind() == PacketKind.SA_PATH || headers.kind() == PacketKind.SA_MULTICAST) {
            (headers.kind() == PacketKind.SA_PATH ? saDelays : joinPackets).putAtBoth(from, to, packet);
        } else if (headers.kind() == PacketKind.SMP && packet.fault() >= 0) {
            smpPackets.put(ANY_MANAGER, packet);
        } else if (headers.kind() == PacketKind.ARP || headers.kind() == PacketKind.UD_SEND) {
            addressPackets.put(from, packet);
        }
    }

    private void indexSide(Event event) {
        int peer = peerOf(event);
        if (event instanceof IbCmEvent.RejSent reject) {
            rejects.put(peer, reject);
        }
        if (event instanceof SubnetEvent.SaBehind query) {
            saView.put(peer, query);
        } else if (event instanceof SubnetEvent.NoPath answer) {
            missingPaths.put(peer, answer);
        } else if (event instanceof IbCmEvent.Refused
                || event instanceof IbCmEvent.Close
                || event instanceof IbCmEvent.Rejected) {
            peersView.put(peer, event.remoteId(), (FailureEvent) event);
        } else if (event instanceof IbCmEvent.Stale stale) {
            peersView.put(peer, stale.newId(), stale);
            peersView.put(stale.node(), stale.waitingId(), stale);
        } else if (event instanceof FlowEvent.Marks marked && Address.isNode(marked.from())) {
            marks.put(Address.node(marked.from()), marked);
        } else if (event instanceof RdmaCmEvent.IdError error) {
            byCreation.put(error.node(), error.side().since() + 1, error);
        }
        if (event instanceof SideEvent own
                && !(own instanceof ConnectionEvent.Established || own instanceof ConnectionEvent.Closed)) {
            byId.put(own.node(), own.localId(), own);
            byQp.put(own.node(), own.qpn(), own);
        }
    }

    private Stream<Impaired> packets(EventIndex<Impaired> index, int node, long id, long from, long until) {
        return lastingUntil(from, index.find(node, id, from - longestDelay, until));
    }

    private Stream<Impaired> packets(EventIndex<Impaired> index, int node, long from, long until) {
        return lastingUntil(from, index.find(node, from - longestDelay, until));
    }

    /** Keeps the packets that were dropped at or after {@code time}, or whose delay lasted until then. */
    private static Stream<Impaired> lastingUntil(long time, List<Impaired> packets) {
        return packets.stream().filter(packet -> packet.time() + packet.added() >= time);
    }
}
