package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Delayed;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Explains why packets did not arrive, or came late. */
final class PacketCauses {
    /** The name of the mechanism for a cause that is a late packet. */
    static final String DELAYED = "delayed";

    /** The name of the mechanism for a cause that is a dropped packet. */
    static final String DROPPED = "dropped";

    /** The most drops that are examined for one wait. */
    private static final int SAMPLE = 16;

    /** How long a host keeps asking for a neighbour's address. */
    private static final long ARP_TIMEOUT = 4 * Time.SECOND;

    /** The longest time between two tries of a path query, which is a tenth of its timeout. */
    private static final long RESEND_INTERVAL = 500 * Time.MILLISECOND;

    private final History history;

    private final PauseCauses pauses;
    private final NodeFaults faults;
    private final Outages outages;
    private final SubnetCauses subnet;
    private final CheckCauses checks;
    private final IpoibCauses ipoib;
    private final AdapterCauses adapters;

    PacketCauses(History history, PauseCauses pauses, NodeFaults faults, Outages outages, SubnetCauses subnet) {
        this.history = history;
        this.pauses = pauses;
        this.faults = faults;
        this.outages = outages;
        this.subnet = subnet;
        checks = new CheckCauses(history);
        adapters = new AdapterCauses(history, faults);
        ipoib = new IpoibCauses(history, faults, outages, subnet, this);
    }

    PauseCauses pauses() {
        return pauses;
    }

    /**
     * Explains drops by the root cause that most of them have; in a tie, the later one wins. {@code receiver} explains
     * why a queue pair was not there to take a packet.
     */
    Optional<Cause> ofDrops(List<Impaired> packets, Function<Dropped, Optional<Cause>> receiver) {
        return ofSample(History.only(Dropped.class, packets.stream()).toList(), receiver);
    }

    private Optional<Cause> ofSample(List<Dropped> drops, Function<Dropped, Optional<Cause>> receiver) {
        int stride = drops.size() / SAMPLE + 1;
        Map<Root, Integer> votes = new HashMap<>();
        Map<Root, Cause> firsts = new HashMap<>();
        Root leader = Root.UNKNOWN;
        for (int index = 0; index < drops.size(); index += stride) {
            Dropped drop = drops.get(index);
            Cause cause = ofDrop(drop, receiver).orElse(Cause.UNKNOWN);
            firsts.computeIfAbsent(cause.root(), unused -> cause.ledTo(DROPPED, () -> describe(drop, drops)));
            if (cause.isKnown() && votes.merge(cause.root(), 1, Integer::sum) >= votes.getOrDefault(leader, 0)) {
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
        return outages.ofCabling(asker, owner)
                .or(() -> known(ofDrops(packets, drop -> Optional.empty())))
                .map(cause -> isWrongPkey(cause) ? limitedIpoibMembers(asker, owner) : cause)
                .or(() -> outages.between(asker, owner, until))
                .or(() -> adapters.ofAbsence(owner, from, until))
                .or(() -> adapters.ofAbsence(asker, from, until))
                .or(() -> faults.during(owner, from, until, DEVICE_REMOVAL)
                        .or(() -> faults.during(asker, from, until, DEVICE_REMOVAL))
                        .map(faults::causeOf))
                .or(() -> ofDelays(packets, until - from))
                .or(() -> pauses.ofStorm(asker, owner, from, until).map(Bottlenecks.Hold::cause));
    }

    /** Explains why a host that is known to have waited for an address did not get it. */
    Optional<Cause> ofResolution(int asker, int owner, long from, long until) {
        return ofAddress(asker, owner, from, until).or(() -> ipoib.ofSilence(asker, owner, from, until));
    }

    /** Explains why a host's path queries were not answered in time. */
    Optional<Cause> ofQueries(int host, long from, long until) {
        return ofAdministration(
                host, history.saDrops(host, from, until), () -> history.saDelays(host, from, until), from, until);
    }

    /** The same for an id that is known to have waited for a path. With a cache, it may have shared an earlier query. */
    Optional<Cause> ofAwaitedPath(int host, long from, long until) {
        return known(ofQueries(host, from, until))
                .or(() -> ofQueries(host, from - RESEND_INTERVAL, until).map(Cause::inferred));
    }

    /** Explains why the administrator did not answer a host in time. {@code packets} are those of the requests in question. */
    Optional<Cause> ofAdministration(int host, List<Impaired> packets, long from, long until) {
        return ofAdministration(
                host, History.only(Dropped.class, packets.stream()).toList(), () -> packets, from, until);
    }

    private Optional<Cause> ofAdministration(
            int host, List<Dropped> drops, Supplier<List<Impaired>> delayed, long from, long until) {
        List<SubnetEvent.SaBehind> behind = history.saView(host, from, until);
        return (drops.size() > behind.size() ? ofSample(drops, drop -> Optional.empty()) : Optional.<Cause>empty())
                .or(() -> behind.stream()
                        .max(Comparator.comparingLong(query -> query.queue()))
                        .map(subnet::ofAdministrator))
                .or(() -> ofDelays(delayed.get(), until - from));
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
                .remedy(Remedy.FULL_IPOIB);
    }

    static Optional<Cause> known(Optional<Cause> cause) {
        return cause.filter(Cause::isKnown);
    }

    private Optional<Cause> ofDrop(Dropped drop, Function<Dropped, Optional<Cause>> receiver) {
        int node = drop.node();
        int to = history.receiverOf(drop);
        long time = drop.time();
        return switch (drop.reason()) {
            case LOSS, CRC, FILTER -> Optional.of(faults.named(drop));
            case LINK_DOWN, PORT_INACTIVE ->
                outages.ofPort(node, drop.port(), time)
                        .or(() -> drop.reason() == DropReason.PORT_INACTIVE
                                ? Optional.of(subnet.ofUnconfigured(node, time))
                                : Optional.empty());
            case NO_ROUTE -> ofMisrouted(drop).or(() -> outages.atSwitch(node, time));
            case HOP_LIMIT ->
                ofHopLimit(drop)
                        .or(() -> ofMisrouted(drop))
                        .or(() -> Optional.of(Cause.root(
                                        "routing-loop",
                                        "the forwarding tables have a loop",
                                        () -> "the packet had passed more switches than its path has")
                                .inferred()));
            case NO_QP, QP_STATE -> receiver.apply(drop);
            case NO_NEIGHBOUR -> ofAddress(node, to, time - ARP_TIMEOUT, time);
            case NO_GID -> adapters.ofDeletedSource(node, time);
            case NO_DEVICE -> faults.last(node, time, DEVICE_REMOVAL).map(faults::causeOf);
            case NO_AGENT -> faults.ofManagerStop(node, time).or(() -> subnet.ofLostMaster(time));
            case WRONG_LID ->
                faults.during(node, time, time, HOST_POWER_LOSS)
                        .map(faults::causeOf)
                        .or(() -> adapters.ofAbsence(node, time, time))
                        .or(() -> ofMisrouted(drop));
            case BAD_PKEY ->
                Optional.of(Cause.root(
                                Root.WRONG_PKEY,
                                () -> checks.failedBy(drop, Check.PKEY)
                                        .map(checks::words)
                                        .orElse("the P_Key at the sender's index is not one that " + history.name(drop)
                                                + " admits"))
                        .remedy(Remedy.FULL_MEMBER));
            case NOT_ROUTABLE ->
                Optional.of(Cause.root(
                                "unroutable-gid",
                                "a GID that cannot be routed was used across a router",
                                () -> "a link-local or RoCE v1 address cannot leave its switch")
                        .remedy(Remedy.GID_INDEX));
            case TOO_LONG ->
                drop.fault() >= 0
                        ? Optional.of(ofSmallMtu(drop))
                        : Optional.of(Cause.root(
                                        "mtu-above-port",
                                        "a queue pair's path MTU is above the fabric's MTU",
                                        () ->
                                                "the packet was longer than the link's MTU, as its queue pair had been given a larger path MTU")
                                .remedy(Remedy.PORT_MTU));
            case NO_RECEIVE ->
                drop.headers().isData()
                        ? ofUnreliableMessage(drop)
                        : Optional.of(Cause.root(
                                        "qp1-overflow",
                                        "MADs reached " + history.name(drop) + " faster than it could take them",
                                        () -> "all receives of its QP 1 were in use")
                                .remedy(Remedy.MAD_QUEUE, history.name(drop)));
            case NO_LANE ->
                Optional.of(Cause.root(
                        "no-lane",
                        "a service level has no lane",
                        () -> "its service level is mapped to no working lane"));
            case BUFFER_FULL ->
                ofLossyClass(drop)
                        .or(() -> Optional.of(Cause.root(
                                        "congestion",
                                        "a queue of " + history.name(drop) + " overflowed",
                                        () -> "more came for that port than it could send or hold")
                                .remedy(Remedy.FLOW_CONTROL)));
            case HEAD_OF_QUEUE ->
                history.deadlocks()
                        .ofPort(node, drop.port(), time)
                        .or(() -> Optional.of(Cause.root(
                                "credit-stall",
                                "packets waited for credit until their lifetime ran out",
                                () -> "the next port gave no credit for a whole lifetime")));
            case PFC_WATCHDOG -> pauses.ofWatchdog(drop);
            case BAD_QKEY -> checks.failedBy(drop, Check.QKEY).map(checks::of);
            case BROKEN_MESSAGE -> ofBrokenMessage(drop, receiver);
        };
    }

    /** Explains a packet that was too long for a link, whose sending end has recorded the size. */
    private Cause ofSmallMtu(Dropped drop) {
        int sender = history.farEndOf(drop);
        Cause fault = faults.named(drop);
        return history.last(
                        FabricEvent.MtuLowered.class, sender, drop.time(), lowered -> lowered.fault() == drop.fault())
                .map(lowered -> fault.ledTo(
                                "small-mtu",
                                () ->
                                        "the link from %s to %s passed no payload above %s bytes, which is less than the path MTU"
                                                .formatted(
                                                        history.name(sender),
                                                        history.name(drop),
                                                        Words.number(lowered.size())))
                        .remedy(Remedy.SMALLER_MTU, Integer.highestOneBit(lowered.size())))
                .orElse(fault);
    }

    /** Explains an overflow in a priority that PFC does not protect, on a fabric where it protects others. */
    private Optional<Cause> ofLossyClass(Dropped drop) {
        return history.last(FabricEvent.Overflow.class, drop.node(), drop.time(), full -> full.port() == drop.port())
                .filter(full -> (full.lossless() >> full.priority() & 1) == 0)
                .map(full -> {
                    Cause cause = Cause.root(
                            "lossy-class",
                            "traffic was in priority %s, which PFC does not protect".formatted(full.priority()),
                            () -> "that queue was full, and %s is in priority %s, while PFC protects only %s"
                                    .formatted(
                                            full.trafficClass() < 0
                                                    ? "all but RoCE v2"
                                                    : "traffic class %s (DSCP %s)"
                                                            .formatted(
                                                                    full.trafficClass(),
                                                                    TrafficClass.dscp(full.trafficClass())),
                                            full.priority(),
                                            TrafficClass.describe(full.lossless())));
                    int first = TrafficClass.firstOf(Integer.numberOfTrailingZeros(full.lossless()));
                    return full.trafficClass() < 0
                            ? cause
                            : cause.remedy(Remedy.LOSSLESS_CLASS, first, first + TrafficClass.firstOf(1) - 1);
                });
    }

    /** Explains a packet that had no route, or came to a port that does not have its address. */
    private Optional<Cause> ofMisrouted(Dropped drop) {
        int to = history.receiverOf(drop);
        return ofUnassignedLid(drop)
                .or(() -> subnet.ofStaleLid(drop.headers().to(), 0, drop.time()))
                .or(() -> subnet.ofAbsence(to, drop.node(), drop.time()))
                .or(() -> to < 0 ? Optional.empty() : outages.settling(drop.time()));
    }

    /** Explains a drop by a hop limit that is too low even for the shortest path. */
    private Optional<Cause> ofHopLimit(Dropped drop) {
        int from = history.senderOf(drop);
        int to = history.receiverOf(drop);
        if (from < 0 || to < 0) {
            return Optional.empty();
        }
        int switches = history.distances().hops(from, to) - 1;
        return history.of(FabricEvent.HopLimitReached.class, drop.node(), drop.time(), drop.time()).stream()
                .findFirst()
                .filter(reached -> reached.limit() < switches)
                .map(reached -> Cause.root(
                                "hop-limit",
                                "an app chose a hop limit that is too low for a routed path",
                                () ->
                                        "the app on %s had given its path a hop limit of %s, and the path to %s is routed through %s switches"
                                                .formatted(
                                                        history.name(from),
                                                        reached.limit(),
                                                        history.name(to),
                                                        switches))
                        .remedy(Remedy.HOP_LIMIT, switches));
    }

    /** Explains a UD or UC message that found no receive. */
    private Optional<Cause> ofUnreliableMessage(Dropped drop) {
        return drop.headers().isRc()
                ? Optional.empty()
                : faults.during(drop.node(), drop.time(), drop.time(), FaultEffect.PROCESS_PAUSE)
                        .map(faults::causeOf)
                        .or(() -> Optional.of(Cause.root(
                                Root.NO_RECEIVE,
                                () -> "QP %s of %s had no receive posted, and this transport does not retry"
                                        .formatted(Words.hex(drop.headers().toId()), history.name(drop)))));
    }

    /** Explains a UC packet whose message had lost an earlier one, or that the responder may not execute. */
    private Optional<Cause> ofBrokenMessage(Dropped drop, Function<Dropped, Optional<Cause>> receiver) {
        return history.lastOfQp(
                        VerbsEvent.Violation.class, drop.node(), drop.headers().toId(), 0, drop.time())
                .flatMap(violation -> history
                        .ucPackets(drop.node(), drop.headers().toId(), drop.time())
                        .stream()
                        .filter(earlier ->
                                earlier instanceof Dropped lost && lost.reason() != DropReason.BROKEN_MESSAGE)
                        .reduce((earlier, later) -> later)
                        .filter(unused -> violation.check() == Check.OPCODE_SEQUENCE)
                        .flatMap(lost -> ofDrops(List.of(lost), receiver))
                        .or(() -> Optional.of(checks.of(violation))));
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
                        drops.size() == 1 ? "" : ", as one of " + Words.number(drops.size()) + " drops");
    }

    private String place(PacketEvent packet) {
        return history.name(packet) + " port " + packet.port();
    }
}
