package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.FabricEvent.LidAssigned;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Explains failures by what a subnet manager decided, or had not done yet. */
final class SubnetCauses {
    /** A port was given other LIDs than those of {@code before}. */
    private record Renumbering(LidAssigned before, LidAssigned after) {}

    private final History history;
    private final Topology topology;
    private final NodeFaults faults;
    private final Outages outages;
    private final Managers managers;

    private final List<Renumbering> renumberings = new ArrayList<>();

    SubnetCauses(History history, Topology topology, NodeFaults faults, Outages outages, Managers managers) {
        this.history = history;
        this.topology = topology;
        this.faults = faults;
        this.outages = outages;
        this.managers = managers;
        Map<PortRef, LidAssigned> last = new HashMap<>();
        history.all(LidAssigned.class).filter(given -> given.lid() != 0).forEach(given -> {
            LidAssigned before = last.put(new PortRef(given.node(), given.port()), given);
            if (before != null && before.lid() != given.lid()) {
                renumberings.add(new Renumbering(before, given));
            }
        });
    }

    /** Explains why the subnet manager does not know a node, or why switches have no route to it. */
    Optional<Cause> ofAbsence(int node, int seenFrom, long time) {
        return outages.ofCabling(seenFrom, node)
                .or(() -> Stream.concat(Stream.of(seenFrom), managers.byLastElection(time).stream())
                        .flatMap(from -> outages.between(from, node, time).stream())
                        .findFirst())
                .or(() -> ofIncompleteSweep(node, time))
                .or(() -> ofMissingLid(node, time));
    }

    /** Explains why a host's port was not active. */
    Cause ofInactivePort(int host, long time) {
        return outages.ofHost(host, time, time).orElseGet(() -> ofUnconfigured(host, time));
    }

    /** Explains a port that is still waiting for its first LID. The result is empty for any other port. */
    Optional<Cause> ofMissingLid(int node, long time) {
        return isUnconfigured(node, time) ? Optional.of(ofUnconfigured(node, time)) : Optional.empty();
    }

    /** Tells whether a port of an InfiniBand host is still waiting for its first LID. */
    boolean isUnconfigured(int node, long time) {
        return node >= 0
                && !managers.nodes().isEmpty()
                && history.of(LidAssigned.class, node, 0, time).isEmpty();
    }

    /** Explains why no manager had activated a port that no fault had taken down. */
    Cause ofUnconfigured(int node, long time) {
        return managers.ofNoMaster(time)
                .or(() -> managers.byLastElection(time).stream()
                        .findFirst()
                        .flatMap(master ->
                                outages.ofCabling(master, node).or(() -> outages.between(master, node, time))))
                .or(() -> managers.ofLostSmps(0, time, node))
                .or(() -> ofLostMaster(time).map(Cause::inferred))
                .map(cause -> cause.ledTo(
                        "not-activated",
                        () -> "the port of %s was still in Initialize at %s"
                                .formatted(history.name(node), Quantities.at(time))))
                .orElseGet(SubnetCauses::subnetNotUp);
    }

    /** Explains why the administrator had no path, in its last such answer to a host between two times. */
    Optional<Cause> ofNoPath(int host, int peer, long from, long until) {
        return history.missingPaths(host, from, until).stream()
                .filter(answer -> peer >= 0
                        && topology.cabledPorts(peer).stream()
                                .anyMatch(port -> topology.portGuid(port) == answer.guid()))
                .reduce((earlier, later) -> later)
                .map(answer -> noPath(ofGap(answer, host, peer), peer));
    }

    /** The same for a record that does not have the administrator's reason. */
    Cause ofUnexplainedNoPath(int host, int peer, long time) {
        return noPath(ofAbsence(peer, host, time).or(() -> ofAbsence(host, host, time)), peer);
    }

    /** A manager has a port register again if it had lost sight of the port, or has just become master. */
    Optional<Cause> ofReregistration(int host, long time) {
        return ofAbsence(host, host, time).or(() -> ofLostMaster(time).map(Cause::inferred));
    }

    /** Explains members that get no multicast. A sweep that misses a port takes it out of its groups, and does not tell it. */
    Optional<Cause> ofForgottenMembers(int one, int other, long time) {
        return managers.ofLostSmps(0, time, one, other)
                .map(lost -> lost.ledTo(
                                "group-broken",
                                () -> "the switches' tables for IPoIB's broadcast group had lost %s or %s"
                                        .formatted(history.name(one), history.name(other)))
                        .inferred());
    }

    /** Explains a multicast membership that was lost with the port's registrations, or else that the administrator refused. */
    Cause ofLostMembership(int host, boolean reset, long time) {
        return reset
                ? outages.ofHost(host, time, time)
                        .or(() -> ofReregistration(host, time))
                        .orElseGet(() -> Cause.root("reregistered", "the subnet manager had a port register again"))
                : ofAbsence(host, host, time)
                        .orElseGet(() -> Cause.root(
                                "join-refused", "the subnet administrator refused a join of a multicast group"));
    }

    /** Explains packets that went astray because a port that had this LID got another between two times. */
    Optional<Cause> ofStaleLid(long lid, long from, long until) {
        return renumberings.stream()
                .filter(change -> change.before.lid() >> change.before.lmc() == lid >> change.before.lmc())
                .filter(change -> change.after.time() >= from && change.after.time() <= until)
                .reduce((earlier, later) -> later)
                .map(this::ofRenumbering);
    }

    /** Returns the fault that stopped or cut off the master that was elected last, or else an earlier master. */
    Optional<Cause> ofLostMaster(long time) {
        return managers.byLastElection(time).stream()
                .flatMap(master -> faults
                        .ofManagerStop(master, time)
                        .or(() -> outages.ofPort(
                                master, topology.defaultPort(master).port(), time))
                        .stream())
                .findFirst();
    }

    /** Explains why a second manager became master, or why the first had not got it to hand over by a time. */
    Optional<Cause> ofRivalry(int master, int rival, long elected, long time) {
        return outages.between(master, rival, time)
                .or(() -> managers.ofLostSmps(0, time, master, rival))
                .or(() -> outages.between(master, rival, elected));
    }

    static Cause subnetNotUp() {
        return Cause.root(
                "subnet-not-up",
                "the subnet was not up yet",
                () -> "the subnet manager had not configured the fabric yet");
    }

    private Cause noPath(Optional<Cause> cause, int peer) {
        return cause.orElse(Cause.UNKNOWN)
                .ledTo("no-path", () -> "the subnet administrator knew no path to " + history.name(peer));
    }

    private Optional<Cause> ofGap(SubnetEvent.NoPath answer, int host, int peer) {
        return switch (answer.why()) {
            case UNKNOWN_SOURCE -> ofUnswept(host, answer);
            case UNKNOWN_DESTINATION -> ofUnswept(peer, answer);
            case NO_PARTITION ->
                Optional.of(Cause.root(
                                "no-shared-partition",
                                "the subnet manager's partitions keep two hosts apart",
                                () -> "%s and %s share no partition of which one is a full member"
                                        .formatted(history.name(host), history.name(peer)))
                        .remedy(Remedy.SHARE_PARTITION));
            case NO_ROUTE ->
                ofAbsence(peer, host, answer.time())
                        .or(() -> Optional.of(Cause.root(
                                "no-route",
                                "the subnet manager's tables have no route between two hosts",
                                () -> "the tables of the manager on %s lead from %s to a dead end or round a loop"
                                        .formatted(history.name(answer), history.name(host)))));
        };
    }

    /** The administrator answers from the last sweep, so what counts is whether that sweep could reach the node. */
    private Optional<Cause> ofUnswept(int node, SubnetEvent.NoPath answer) {
        return ofAbsence(node, answer.node(), answer.time())
                .or(() -> history.last(SubnetEvent.Sweep.class, answer.node(), answer.time(), any -> true)
                        .flatMap(sweep -> ofAbsence(node, answer.node(), sweep.time())));
    }

    private Cause ofRenumbering(Renumbering change) {
        LidAssigned after = change.after;
        Supplier<String> words = () -> "the subnet manager had given %s LID %s in place of %s at %s"
                .formatted(history.name(after), after.lid(), change.before.lid(), Quantities.at(after.time()));
        List<Integer> masters = managers.byLastElection(after.time());
        return Optional.of(after.time())
                .filter(time -> managers.hadElection(change.before.time(), time))
                .flatMap(time -> ofLostMaster(time)
                        .or(() -> masters.size() < 2
                                ? Optional.empty()
                                : ofRivalry(masters.get(1), masters.get(0), time, time)))
                .map(cause -> cause.inferred().ledTo("lid-changed", words))
                .orElseGet(() -> Cause.root(
                        "lid-changed", "the subnet manager gave " + history.name(after) + " a new LID", words));
    }

    /**
     * Explains a node that a sweep missed. A sweep leaves out whatever lies beyond an unanswered SMP, so the lost SMP
     * nearest to the node gives the cause.
     */
    private Optional<Cause> ofIncompleteSweep(int node, long time) {
        long from = time - Outages.STALE_ROUTES;
        // Later sweeps count too, because a sweep's tables take effect before the sweep ends and is recorded.
        boolean failed = managers.nodes().stream()
                .flatMap(manager ->
                        history.of(SubnetEvent.Sweep.class, manager, from, time + Outages.STALE_ROUTES).stream())
                .anyMatch(sweep -> sweep.failedSmps() > 0);
        if (node < 0 || !failed) {
            return Optional.empty();
        }

        return history.smpPackets(from, time).stream()
                .filter(smp -> !isAtOtherHost(smp, node))
                .min(Comparator.<Impaired>comparingInt(
                                smp -> history.distances().hops(node, smp.node()))
                        .thenComparingLong(smp -> -smp.time()))
                .map(smp -> faults.named(smp)
                        .ledTo(
                                "sweep-failed",
                                () -> "a sweep had missed %s, as its SMPs were %s at %s"
                                        .formatted(
                                                history.name(node),
                                                smp instanceof Dropped ? "lost" : "held up",
                                                history.name(smp) + " port " + smp.port()))
                        .inferred());
    }

    /** A host does not forward, so an SMP that is lost on its cable hides no other node, unless the host is a manager's. */
    private boolean isAtOtherHost(Impaired smp, int node) {
        return IntStream.of(smp.node(), history.farEndOf(smp))
                .anyMatch(end -> end >= 0
                        && end != node
                        && !topology.node(end).isSwitch()
                        && !managers.nodes().contains(end));
    }

    Cause ofAdministrator(SubnetEvent.SaBehind query) {
        String manager = history.name(query);
        if (query.query() == SubnetEvent.QueryOutcome.NOT_READY) {
            return faults.ofManagerStop(query.node(), query.time())
                    .or(() -> ofLostMaster(query.time()))
                    .orElseGet(SubnetCauses::subnetNotUp)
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
                                        Words.number(query.queue()),
                                        Quantities.span(query.expectedWait()),
                                        query.query() == SubnetEvent.QueryOutcome.SHED
                                                ? "dropped new ones"
                                                : "answered late"))
                .remedy(Remedy.PATH_CACHE);
    }
}
