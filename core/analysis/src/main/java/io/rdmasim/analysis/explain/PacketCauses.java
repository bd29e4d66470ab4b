package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.observe.Address;
import io.rdmasim.sim.observe.Observation.Occurrence;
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

/** Why packets did not arrive, or came late. */
final class PacketCauses {
    /** The most drops of one wait that are looked into. */
    private static final int SAMPLE = 16;

    /** As long as a host goes on asking for a neighbour. */
    private static final long ARP_PATIENCE = 4 * Time.SECOND;

    private final History history;
    private final Topology topology;
    private final Blows blows;
    private final Outages outages;
    private final Set<Integer> managers;
    private final List<Occurrence> elections;
    private final Map<Integer, int[]> distances = new HashMap<>();

    PacketCauses(History history, Topology topology, Blows blows, Outages outages, List<Occurrence> events) {
        this.history = history;
        this.blows = blows;
        this.topology = topology;
        this.outages = outages;
        elections = events.stream()
                .filter(event -> event.is("sm.state") && event.label("state").equals("MASTER"))
                .toList();
        managers = events.stream()
                .filter(event -> event.is("sm.sweep"))
                .map(Occurrence::node)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * The root that most of the drops have, or of those the latest. {@code receiver} tells why a queue pair was not there
     * to take a packet.
     */
    Optional<Cause> ofDrops(List<Occurrence> packets, Function<Occurrence, Optional<Cause>> receiver) {
        List<Occurrence> drops =
                packets.stream().filter(packet -> packet.is("packet.drop")).toList();
        int stride = drops.size() / SAMPLE + 1;
        Map<Root, Integer> votes = new HashMap<>();
        Map<Root, Cause> firsts = new HashMap<>();
        Root leader = Root.UNKNOWN;
        for (int index = 0; index < drops.size(); index += stride) {
            Occurrence drop = drops.get(index);
            Cause cause = ofDrop(drop, receiver).orElse(Cause.UNKNOWN);
            firsts.putIfAbsent(cause.root(), cause.led("dropped", () -> describe(drop, drops)));
            if (!cause.root().equals(Root.UNKNOWN)
                    && votes.merge(cause.root(), 1, Integer::sum) >= votes.getOrDefault(leader, 0)) {
                leader = cause.root();
            }
        }
        return Optional.ofNullable(firsts.get(leader));
    }

    /** Only if they make up half of the wait or more. */
    Optional<Cause> ofDelays(List<Occurrence> packets, long waited) {
        List<Occurrence> delays =
                packets.stream().filter(packet -> packet.is("packet.delay")).toList();
        long added = delays.stream().mapToLong(delay -> delay.get("added")).sum();
        return delays.stream()
                .max(Comparator.comparingLong(delay -> delay.get("added")))
                .filter(longest -> 2 * added >= waited)
                .map(this::ofDelay);
    }

    Cause ofDelay(Occurrence delay) {
        return blows.named(delay)
                .led(
                        "delayed",
                        () -> "its %s was held up for %s at %s"
                                .formatted(delay.label("packet"), Words.span(delay.get("added")), place(delay)));
    }

    /** Why a host's questions for another's address were not answered. */
    Optional<Cause> ofAddress(int asker, int owner, long from, long until) {
        List<Occurrence> packets = history.addressPackets(asker, owner, from, until).stream()
                .filter(packet -> !packet.label("reason").equals("no_neighbour"))
                .toList();
        return known(ofDrops(packets, drop -> Optional.empty()))
                .map(cause -> isWrongPkey(cause) ? limitedIpoibMembers(asker, owner) : cause)
                .or(() -> outages.between(asker, owner, until))
                .or(() -> blows.during(owner, from, until, "device-remove")
                        .or(() -> blows.during(asker, from, until, "device-remove"))
                        .map(blows::causeOf))
                .or(() -> ofDelays(packets, until - from));
    }

    /** Why a host's path queries were not answered in time. */
    Optional<Cause> ofQueries(int host, long from, long until) {
        List<Occurrence> packets = history.saPackets(host, from, until);
        List<Occurrence> behind = history.saView(host, from, until);
        long drops = packets.stream().filter(packet -> packet.is("packet.drop")).count();
        return (drops > behind.size() ? ofDrops(packets, drop -> Optional.empty()) : Optional.<Cause>empty())
                .or(() -> behind.stream()
                        .max(Comparator.comparingLong(query -> query.get("queue")))
                        .map(this::ofAdministrator))
                .or(() -> ofDelays(packets, until - from));
    }

    /** Why the subnet manager does not know a node. */
    Optional<Cause> ofAbsence(int node, int seenFrom, long time) {
        return Stream.concat(Stream.of(seenFrom), managers.stream())
                .flatMap(from -> outages.between(from, node, time).stream())
                .findFirst()
                .or(() -> ofBlindSweep(node, time));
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

    /** What befell the master that was elected last, or else one before it. */
    private Optional<Cause> ofLostMaster(long time) {
        return elections.stream()
                .filter(election -> election.time() <= time)
                .sorted(Comparator.comparingLong(Occurrence::time).reversed())
                .map(Occurrence::node)
                .flatMap(master -> blows
                        .last(master, time, "sm-restart", "crash", "switch-down")
                        .map(blows::causeOf)
                        .or(() -> outages.ofPort(
                                master, topology.defaultPort(master).port(), time))
                        .stream())
                .findFirst();
    }

    static Optional<Cause> known(Optional<Cause> cause) {
        return cause.filter(found -> !found.root().equals(Root.UNKNOWN));
    }

    /** A sweep that gets no answer drops what lies beyond. Of the SMPs that it lost, those nearest to the node tell why. */
    private Optional<Cause> ofBlindSweep(int node, long time) {
        long from = time - Outages.STALE_ROUTES;
        // Its tables are in force before the sweep is over and on record.
        boolean failed = managers.stream()
                .flatMap(manager -> history.of("sm.sweep", manager, from, time + Outages.STALE_ROUTES).stream())
                .anyMatch(sweep -> sweep.get("failed_smps") > 0);
        if (node < 0 || !failed) {
            return Optional.empty();
        }
        int[] hops = distances.computeIfAbsent(node, this::hopsFrom);
        return history.smpPackets(from, time).stream()
                .min(Comparator.<Occurrence>comparingInt(smp -> hops[smp.node()])
                        .thenComparingLong(smp -> -smp.time()))
                .map(smp -> blows.named(smp)
                        .led(
                                "sweep-failed",
                                () -> "a sweep had missed %s, as its SMPs were %s at %s"
                                        .formatted(
                                                history.name(node),
                                                smp.is("packet.drop") ? "lost" : "held up",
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

    private Cause ofAdministrator(Occurrence query) {
        String manager = history.name(query);
        if (query.label("query").equals("NOT_READY")) {
            return blows.last(query.node(), query.time(), "sm-restart", "crash", "switch-down")
                    .map(blows::causeOf)
                    .or(() -> ofLostMaster(query.time()))
                    .orElseGet(PacketCauses::subnetNotUp)
                    .led(
                            "sa-not-ready",
                            () -> "the subnet manager on " + manager + " had not finished its first sweep");
        }
        return Cause.root(
                        "sa-overloaded",
                        "the subnet administrator on " + manager + " was overloaded",
                        () -> "the subnet administrator on %s had %s queries waiting, %s of work, and %s"
                                .formatted(
                                        manager,
                                        Words.number(query.get("queue")),
                                        Words.span(query.get("wait")),
                                        query.label("query").equals("SHED") ? "dropped new ones" : "answered too late"))
                .remedy("cache paths, or stagger the connects");
    }

    private Optional<Cause> ofDrop(Occurrence drop, Function<Occurrence, Optional<Cause>> receiver) {
        int node = drop.node();
        int to = history.nodeIn(drop, "to");
        long time = drop.time();
        return switch (drop.label("reason")) {
            case "loss", "crc", "filter" -> Optional.of(blows.named(drop));
            case "link_down", "port_inactive" ->
                outages.ofPort(node, (int) drop.get("port"), time)
                        .or(() -> Optional.of(subnetNotUp())
                                .filter(unused -> drop.label("reason").equals("port_inactive")));
            case "no_route", "hop_limit" ->
                ofUnassignedLid(drop).or(() -> ofAbsence(to, node, time)).or(() -> outages.settling(time));
            case "no_qp", "qp_state" -> receiver.apply(drop);
            case "no_neighbour" -> ofAddress(node, to, time - ARP_PATIENCE, time);
            case "no_device" -> blows.last(node, time, "device-remove").map(blows::causeOf);
            case "no_agent" ->
                blows.last(node, time, "sm-restart", "crash", "switch-down")
                        .map(blows::causeOf)
                        .or(() -> ofLostMaster(time));
            case "wrong_lid" -> blows.during(node, time, time, "crash").map(blows::causeOf);
            case "bad_pkey" ->
                Optional.of(Cause.root(
                                "wrong-pkey",
                                "the P_Keys of the two sides do not match",
                                () -> "the P_Key at the sender's index is not one that " + history.name(drop)
                                        + " admits")
                        .remedy("make one side a full member of the partition that they use"));
            case "not_routable" ->
                Optional.of(Cause.root(
                                "unroutable-gid",
                                "a GID that cannot be routed was used across a router",
                                () -> "a link-local or RoCE v1 address cannot leave its switch")
                        .remedy("use the GID index of a routable RoCE v2 address"));
            case "too_long" ->
                Optional.of(Cause.root(
                                "mtu-above-port",
                                "a queue pair's path MTU is above the fabric's MTU",
                                () ->
                                        "the packet was longer than the link's MTU, as its queue pair had been given a larger path MTU")
                        .remedy("set the path MTU to the port's active MTU, or lower"));
            case "no_receive" ->
                Optional.of(Cause.root(
                                        "qp1-overflow",
                                        "MADs reached " + history.name(drop) + " faster than it could take them",
                                        () -> "all receives of its QP 1 were in use")
                                .remedy("stagger the connects, or raise mad_recv_queue_size on " + history.name(drop)))
                        .filter(unused -> drop.label("packet").matches("(cm|sa)\\..*"));
            case "no_lane" ->
                Optional.of(Cause.root(
                        "no-lane",
                        "a service level has no lane",
                        () -> "its service level is mapped to no working lane"));
            case "buffer_full" ->
                Optional.of(Cause.root(
                                "congestion",
                                "a queue of " + history.name(drop) + " overflowed",
                                () -> "more came for that port than it could send or hold")
                        .remedy("switch on flow control, or send less at once"));
            case "head_of_queue" ->
                Optional.of(Cause.root(
                                "credit-stall",
                                "packets waited for credit until their lifetime ran out",
                                () -> "the next port gave no credit for a whole lifetime")
                        .remedy("check the routing for credit loops with 'rdmasim topo'"));
            default -> Optional.empty();
        };
    }

    /** A connection's packet for a LID that no port had at any time in the run. */
    private Optional<Cause> ofUnassignedLid(Occurrence drop) {
        long lid = drop.get("to");
        return drop.label("packet").startsWith("rc.") && history.nodeIn(drop, "to") < 0 && !Address.isUnowned(lid)
                ? Optional.of(noSuchAddress("no port has LID " + lid))
                : Optional.empty();
    }

    private String describe(Occurrence drop, List<Occurrence> drops) {
        return "%s %s was dropped at %s (%s)%s"
                .formatted(
                        drops.size() == 1 ? "one" : "its",
                        drop.label("packet"),
                        place(drop),
                        drop.label("reason"),
                        drops.size() == 1 ? "" : ", as one of " + Words.number(drops.size()) + " drops");
    }

    private String place(Occurrence packet) {
        return history.name(packet) + " port " + packet.get("port");
    }
}
