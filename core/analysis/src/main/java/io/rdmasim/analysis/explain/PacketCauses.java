package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Delayed;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.SmInfo;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains why packets did not arrive, or came late. */
final class PacketCauses {
    /** The name of the mechanism for a cause that is a late packet. */
    static final String DELAYED = "delayed";

    /** The most drops that are examined for one wait. */
    private static final int SAMPLE = 16;

    /** How long a host keeps asking for a neighbour's address. */
    private static final long ARP_TIMEOUT = 4 * Time.SECOND;

    private final History history;
    private final Topology topology;
    private final NodeFaults faults;
    private final Outages outages;
    private final Set<Integer> managers;
    private final List<SubnetEvent.ManagerStateChanged> elections;
    private final Map<Integer, int[]> distances = new HashMap<>();

    PacketCauses(History history, Topology topology, NodeFaults faults, Outages outages) {
        this.history = history;
        this.faults = faults;
        this.topology = topology;
        this.outages = outages;
        elections = history.all(SubnetEvent.ManagerStateChanged.class)
                .filter(event -> event.state() == SmInfo.State.MASTER)
                .toList();
        managers = history.all(SubnetEvent.Sweep.class).map(Event::node).collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * Explains drops by the root cause that most of them have; in a tie, the later one wins. {@code receiver} explains
     * why a queue pair was not there to take a packet.
     */
    Optional<Cause> ofDrops(List<Impaired> packets, Function<Dropped, Optional<Cause>> receiver) {
        List<Dropped> drops = History.only(Dropped.class, packets.stream()).toList();
        int stride = drops.size() / SAMPLE + 1;
        Map<Root, Integer> votes = new HashMap<>();
        Map<Root, Cause> firsts = new HashMap<>();
        Root leader = Root.UNKNOWN;
        for (int index = 0; index < drops.size(); index += stride) {
            Dropped drop = drops.get(index);
            Cause cause = ofDrop(drop, receiver).orElse(Cause.UNKNOWN);
            firsts.putIfAbsent(cause.root(), cause.ledTo("dropped", () -> describe(drop, drops)));
            if (!cause.root().equals(Root.UNKNOWN)
                    && votes.merge(cause.root(), 1, Integer::sum) >= votes.getOrDefault(leader, 0)) {
                leader = cause.root();
            }
        }
        return Optional.ofNullable(firsts.get(leader));
    }

    /** Explains a wait by the longest delay of these packets, if their delays make up at least half of it. */
    Optional<Cause> ofDelays(List<Impaired> packets, long waited) {
        List<Delayed> delays = History.only(Delayed.class, packets.stream()).toList();
        long added = delays.stream().mapToLong(delay -> delay.added()).sum();
        return delays.stream()
                .max(Comparator.comparingLong(delay -> delay.added()))
                .filter(longest -> 2 * added >= waited)
                .map(this::ofDelay);
    }

    Cause ofDelay(Delayed delay) {
        return faults.named(delay)
                .ledTo(
                        DELAYED,
                        () -> "its %s was held up for %s at %s"
                                .formatted(delay.headers().kind(), Quantities.span(delay.added()), place(delay)));
    }

    /** Explains why a host's ARP requests for another host were not answered. */
    Optional<Cause> ofAddress(int asker, int owner, long from, long until) {
        List<Impaired> packets = history.addressPackets(asker, owner, from, until).stream()
                .filter(packet -> !(packet instanceof Dropped drop && drop.reason() == DropReason.NO_NEIGHBOUR))
                .toList();
        return known(ofDrops(packets, drop -> Optional.empty()))
                .map(cause -> isWrongPkey(cause) ? limitedIpoibMembers(asker, owner) : cause)
                .or(() -> outages.between(asker, owner, until))
                .or(() -> faults.during(owner, from, until, DEVICE_REMOVAL)
                        .or(() -> faults.during(asker, from, until, DEVICE_REMOVAL))
                        .map(faults::causeOf))
                .or(() -> ofDelays(packets, until - from));
    }

    /** Explains why a host's path queries were not answered in time. */
    Optional<Cause> ofQueries(int host, long from, long until) {
        List<Impaired> packets = history.saPackets(host, from, until);
        List<SubnetEvent.SaBehind> behind = history.saView(host, from, until);
        long drops = History.only(Dropped.class, packets.stream()).count();
        return (drops > behind.size() ? ofDrops(packets, drop -> Optional.empty()) : Optional.<Cause>empty())
                .or(() -> behind.stream()
                        .max(Comparator.comparingLong(query -> query.queue()))
                        .map(this::ofAdministrator))
                .or(() -> ofDelays(packets, until - from));
    }

    /** Explains why the subnet manager does not know a node. */
    Optional<Cause> ofAbsence(int node, int seenFrom, long time) {
        return Stream.concat(Stream.of(seenFrom), managers.stream())
                .flatMap(from -> outages.between(from, node, time).stream())
                .findFirst()
                .or(() -> ofIncompleteSweep(node, time));
    }

    static Cause subnetNotUp() {
        return Cause.root(
                "subnet-not-up",
                "the subnet was not up yet",
                () -> "the subnet manager had not configured the fabric yet");
    }

    static Cause noSuchAddress(String fact) {
        return Cause.root("no-such-address", fact, () -> fact).remedy("check the address that the app was given");
    }

    static boolean isWrongPkey(Cause cause) {
        return cause.root().kind().equals("wrong-pkey");
    }

    private Cause limitedIpoibMembers(int asker, int owner) {
        return Cause.root(
                        "wrong-pkey",
                        "IPoIB's hosts are limited members of the default partition",
                        () ->
                                "ARP between %s and %s was dropped (bad_pkey): IPoIB runs in the default partition, and neither is a full member of it"
                                        .formatted(history.name(asker), history.name(owner)))
                .remedy("add {pkey: 0x7fff, full: all} to sm.partitions");
    }

    /** Returns the fault that stopped or cut off the master that was elected last, or else an earlier master. */
    private Optional<Cause> ofLostMaster(long time) {
        return elections.stream()
                .filter(election -> election.time() <= time)
                .sorted(Comparator.comparingLong(Event::time).reversed())
                .map(Event::node)
                .flatMap(master -> faults
                        .ofManagerStop(master, time)
                        .or(() -> outages.ofPort(
                                master, topology.defaultPort(master).port(), time))
                        .stream())
                .findFirst();
    }

    static Optional<Cause> known(Optional<Cause> cause) {
        return cause.filter(found -> !found.root().equals(Root.UNKNOWN));
    }

    /**
     * Explains a node that a sweep missed. A sweep leaves out whatever lies beyond an unanswered SMP, so the lost SMP
     * nearest to the node gives the cause.
     */
    private Optional<Cause> ofIncompleteSweep(int node, long time) {
        long from = time - Outages.STALE_ROUTES;
        // Later sweeps count too, because a sweep's tables take effect before the sweep ends and is recorded.
        boolean failed = managers.stream()
                .flatMap(manager ->
                        history.of(SubnetEvent.Sweep.class, manager, from, time + Outages.STALE_ROUTES).stream())
                .anyMatch(sweep -> sweep.failedSmps() > 0);
        if (node < 0 || !failed) {
            return Optional.empty();
        }
        int[] hops = distances.computeIfAbsent(node, this::hopsFrom);
        return history.smpPackets(from, time).stream()
                .min(Comparator.<Impaired>comparingInt(smp -> hops[smp.node()]).thenComparingLong(smp -> -smp.time()))
                .map(smp -> faults.named(smp)
                        .ledTo(
                                "sweep-failed",
                                () -> "a sweep had missed %s, as its SMPs were %s at %s"
                                        .formatted(
                                                history.name(node),
                                                smp instanceof Dropped ? "lost" : "held up",
                                                place(smp))));
    }

    private int[] hopsFrom(int start) {
        int[] hops = new int[topology.nodes().size()];
        Arrays.fill(hops, Integer.MAX_VALUE);
        hops[start] = 0;
        ArrayDeque<Integer> reached = new ArrayDeque<>(List.of(start));
        for (Integer node = reached.poll(); node != null; node = reached.poll()) {
            for (PortRef port : topology.cabledPorts(node)) {
                int next = topology.peerOf(port).node();
                if (hops[next] == Integer.MAX_VALUE) {
                    hops[next] = hops[node] + 1;
                    reached.add(next);
                }
            }
        }
        return hops;
    }

    private Cause ofAdministrator(SubnetEvent.SaBehind query) {
        String manager = history.name(query);
        if (query.query() == SubnetEvent.QueryOutcome.NOT_READY) {
            return faults.ofManagerStop(query.node(), query.time())
                    .or(() -> ofLostMaster(query.time()))
                    .orElseGet(PacketCauses::subnetNotUp)
                    .ledTo(
                            "sa-not-ready",
                            () -> "the subnet manager on " + manager + " had not finished its first sweep");
        }
        return Cause.root(
                        "sa-overloaded",
                        "the subnet administrator on " + manager + " was overloaded",
                        () -> "the subnet administrator on %s had %s queries waiting, %s of work, and %s"
                                .formatted(
                                        manager,
                                        Quantities.number(query.queue()),
                                        Quantities.span(query.expectedWait()),
                                        query.query() == SubnetEvent.QueryOutcome.SHED
                                                ? "dropped new ones"
                                                : "answered too late"))
                .remedy("cache paths, or stagger the connects");
    }

    private Optional<Cause> ofDrop(Dropped drop, Function<Dropped, Optional<Cause>> receiver) {
        int node = drop.node();
        int to = history.receiverOf(drop);
        long time = drop.time();
        return switch (drop.reason()) {
            case LOSS, CRC, FILTER -> Optional.of(faults.named(drop));
            case LINK_DOWN, PORT_INACTIVE ->
                outages.ofPort(node, drop.port(), time)
                        .or(() ->
                                Optional.of(subnetNotUp()).filter(unused -> drop.reason() == DropReason.PORT_INACTIVE));
            case NO_ROUTE, HOP_LIMIT ->
                ofUnassignedLid(drop).or(() -> ofAbsence(to, node, time)).or(() -> outages.settling(time));
            case NO_QP, QP_STATE -> receiver.apply(drop);
            case NO_NEIGHBOUR -> ofAddress(node, to, time - ARP_TIMEOUT, time);
            case NO_DEVICE -> faults.last(node, time, DEVICE_REMOVAL).map(faults::causeOf);
            case NO_AGENT -> faults.ofManagerStop(node, time).or(() -> ofLostMaster(time));
            case WRONG_LID -> faults.during(node, time, time, HOST_POWER_LOSS).map(faults::causeOf);
            case BAD_PKEY ->
                Optional.of(Cause.root(
                                "wrong-pkey",
                                "the P_Keys of the two sides do not match",
                                () -> "the P_Key at the sender's index is not one that " + history.name(drop)
                                        + " admits")
                        .remedy("make one side a full member of the partition that they use"));
            case NOT_ROUTABLE ->
                Optional.of(Cause.root(
                                "unroutable-gid",
                                "a GID that cannot be routed was used across a router",
                                () -> "a link-local or RoCE v1 address cannot leave its switch")
                        .remedy("use the GID index of a routable RoCE v2 address"));
            case TOO_LONG ->
                Optional.of(Cause.root(
                                "mtu-above-port",
                                "a queue pair's path MTU is above the fabric's MTU",
                                () ->
                                        "the packet was longer than the link's MTU, as its queue pair had been given a larger path MTU")
                        .remedy("set the path MTU to the port's active MTU, or lower"));
            case NO_RECEIVE ->
                Optional.of(Cause.root(
                                        "qp1-overflow",
                                        "MADs reached " + history.name(drop) + " faster than it could take them",
                                        () -> "all receives of its QP 1 were in use")
                                .remedy("stagger the connects, or raise mad_recv_queue_size on " + history.name(drop)))
                        .filter(unused ->
                                drop.headers().isCm() || drop.headers().isSa());
            case NO_LANE ->
                Optional.of(Cause.root(
                        "no-lane",
                        "a service level has no lane",
                        () -> "its service level is mapped to no working lane"));
            case BUFFER_FULL ->
                Optional.of(Cause.root(
                                "congestion",
                                "a queue of " + history.name(drop) + " overflowed",
                                () -> "more came for that port than it could send or hold")
                        .remedy("switch on flow control, or send less at once"));
            case HEAD_OF_QUEUE ->
                Optional.of(Cause.root(
                                "credit-stall",
                                "packets waited for credit until their lifetime ran out",
                                () -> "the next port gave no credit for a whole lifetime")
                        .remedy("check the routing for credit loops with 'rdmasim topo'"));
            case BAD_QKEY, BROKEN_MESSAGE -> Optional.empty();
        };
    }

    /** Explains the drop of an RC packet whose destination LID no port had at any time in the run. */
    private Optional<Cause> ofUnassignedLid(Dropped drop) {
        long lid = drop.headers().to();
        return drop.headers().isRc() && history.receiverOf(drop) < 0 && !Address.isUnowned(lid)
                ? Optional.of(noSuchAddress("no port has LID " + lid))
                : Optional.empty();
    }

    private String describe(Dropped drop, List<Dropped> drops) {
        return "%s %s was dropped at %s (%s)%s"
                .formatted(
                        drops.size() == 1 ? "one" : "its",
                        drop.headers().kind(),
                        place(drop),
                        drop.reason(),
                        drops.size() == 1 ? "" : ", as one of " + Quantities.number(drops.size()) + " drops");
    }

    private String place(PacketEvent packet) {
        return history.name(packet) + " port " + packet.port();
    }
}
