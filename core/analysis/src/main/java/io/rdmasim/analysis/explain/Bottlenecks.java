package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.FlowEvent.Congested;
import io.rdmasim.sim.event.FlowEvent.Marks;
import io.rdmasim.sim.event.FlowEvent.RateLimited;
import io.rdmasim.sim.event.FlowEvent.SlowLink;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows back pressure from a sender to the port where it began, and finds slow links. */
final class Bottlenecks {

    /**
     * What held a sender up.
     *
     * @param share the part of the time for which it did
     * @param fair whether the sender only had to share a link that its packets may have needed
     */
    record Hold(double share, boolean fair, Cause cause) {}

    private final History history;
    private final Topology topology;
    private final NodeFaults faults;
    private final PauseCauses pauses;

    Bottlenecks(History history, Topology topology, NodeFaults faults, PauseCauses pauses) {
        this.pauses = pauses;
        this.history = history;
        this.topology = topology;
        this.faults = faults;
    }

    /** Explains the pauses, or the waits for credit, of a host that sent to {@code receiver} between two times. */
    Optional<Hold> ofBackPressure(int sender, int receiver, long from, long until) {
        List<Congested> held = periods(sender, from, until).toList();
        double blocked = held.stream()
                .mapToDouble(period -> period.blocked() * overlap(period, from, until))
                .sum();
        return held.stream()
                .max(Comparator.comparingDouble(period -> period.blocked() * overlap(period, from, until)))
                .flatMap(own -> {
                    List<Congested> path = pathFrom(own, from, until);
                    return path.isEmpty()
                            ? Optional.empty()
                            : Optional.of(hold(own, path, receiver, Math.min(1, blocked / (until - from))));
                });
    }

    /** Explains the time for which DCQCN held a queue pair back, by the port that marked most of its host's packets. */
    Optional<Hold> ofRateLimit(int sender, int qpn, int receiver, long from, long until) {
        return history.first(
                        RateLimited.class,
                        sender,
                        from,
                        limit -> limit.qpn() == qpn && limit.since() < until && limit.until() > from)
                .flatMap(limit -> history.marksOf(sender).stream()
                        .filter(marks -> marks.to() == Address.ofNode(receiver)
                                && marks.since() < until
                                && marks.until() >= from)
                        .max(Comparator.comparingLong(Marks::packets))
                        .map(marks -> hold(limit, marks, Math.min(1, (double) limit.held() / (until - from)))));
    }

    /** Explains a host's own link, if it was slow at some time in an interval. */
    Optional<Hold> ofOwnLink(int host, long from, long until) {
        return topology.cabledPorts(host).stream()
                .flatMap(port -> slowLink(topology.peerOf(port), from, until).stream())
                .findFirst()
                .map(slow -> new Hold(1 - (double) slow.mbps() / slow.usualMbps(), false, causeOf(slow)));
    }

    /** Returns the ports at which a port's packets queued in turn, up to the first that was mostly free to send. */
    private List<Congested> pathFrom(Congested start, long from, long until) {
        List<Congested> path = new ArrayList<>();
        Set<PortRef> visited = new HashSet<>();
        for (Congested at = start; visited.add(portOf(at)) && (path.isEmpty() || isHeld(at)); ) {
            PortRef input = topology.peerOf(portOf(at));
            Optional<Congested> next = periods(input.node(), from, until)
                    .filter(period -> period.fromPort() == input.port())
                    .max(Comparator.comparingDouble(period -> period.packets() * overlap(period, from, until)));
            if (next.isEmpty()) {
                break;
            }
            at = next.get();
            path.add(at);
        }
        return path;
    }

    private Hold hold(RateLimited limit, Marks marks, double share) {
        PortRef port = new PortRef(marks.node(), marks.port());
        Optional<SlowLink> slow = slowLink(port, marks.since(), marks.until());
        Cause cause = slow.map(this::causeOf)
                .orElseGet(() -> ofSharedPort(
                        port,
                        () -> Words.counted(
                                history.of(Marks.class, port.node(), 0, Time.NEVER).stream()
                                        .filter(other -> other.port() == port.port()
                                                && other.since() <= marks.until()
                                                && other.until() >= marks.since())
                                        .map(Marks::from)
                                        .distinct()
                                        .count(),
                                "host")))
                .ledTo(
                        "rate-limited",
                        () -> "DCQCN on %s slowed it for %s, after %s had marked %s"
                                .formatted(
                                        history.name(limit),
                                        Words.counted(limit.cnps(), "CNP"),
                                        topology.describe(port),
                                        Words.counted(marks.packets(), "packet")));
        return new Hold(share, slow.isEmpty(), cause);
    }

    private Hold hold(Congested own, List<Congested> path, int receiver, double share) {
        Congested origin = path.get(path.size() - 1);
        int target = topology.peerOf(portOf(origin)).node();
        boolean elsewhere = target != receiver && !topology.node(target).isSwitch();
        Optional<SlowLink> slow = slowLink(portOf(origin), origin.since(), origin.until());
        Optional<Cause> storm =
                isHeld(origin) ? pauses.ofPausedPort(portOf(origin), origin.since(), origin.until()) : Optional.empty();
        Cause cause = storm.or(() -> slow.map(this::causeOf))
                .orElseGet(() -> ofSharedPort(portOf(origin), () -> Words.counted(inputsOf(origin), "port")))
                .ledTo(
                        "back-pressure",
                        () -> "%s %s for %s, which began at %s%s%s"
                                .formatted(
                                        topology.describe(portOf(own)),
                                        own.paused() ? "was paused" : "waited for credit",
                                        Quantities.span(own.blocked()),
                                        topology.describe(portOf(origin)),
                                        path.size() < 2
                                                ? ""
                                                : IntStream.range(0, path.size() - 1)
                                                        .mapToObj(back -> topology.describe(
                                                                portOf(path.get(path.size() - 2 - back))))
                                                        .collect(Collectors.joining(", ", " and spread through ", "")),
                                        elsewhere ? ", although this transfer does not go there" : ""));
        if (storm.isPresent()) {
            return new Hold(share, /* fair= */ false, cause);
        }
        Cause advised = elsewhere && own.paused() && !history.has(Marks.class) ? cause.remedy(Remedy.ECN) : cause;
        return new Hold(share, slow.isEmpty() && !elsewhere, isHeld(origin) ? advised.inferred() : advised);
    }

    private Cause ofSharedPort(PortRef port, Supplier<String> sources) {
        return Cause.root(
                "congested-port",
                "port " + topology.describe(port) + " was congested",
                () -> "more came for %s than its link to %s carries, from %s"
                        .formatted(
                                topology.describe(port),
                                history.name(topology.peerOf(port).node()),
                                sources.get()));
    }

    private long inputsOf(Congested origin) {
        return periods(origin.node(), origin.since(), origin.until())
                .filter(period ->
                        period.port() == origin.port() && period.since() == origin.since() && period.fromPort() != 0)
                .count();
    }

    private Optional<SlowLink> slowLink(PortRef port, long from, long until) {
        // Only one of two switches may have faster ports to compare with.
        return Stream.of(port, topology.peerOf(port))
                .flatMap(end -> history
                        .first(
                                SlowLink.class,
                                end.node(),
                                from,
                                slow -> slow.port() == end.port() && slow.since() <= until)
                        .stream())
                .findFirst();
    }

    private Cause causeOf(SlowLink slow) {
        PortRef port = new PortRef(slow.node(), slow.port());
        String link =
                "the link from %s to %s".formatted(topology.describe(port), topology.describe(topology.peerOf(port)));
        Supplier<String> words = () -> "%s ran at %s, where others of that switch run at %s"
                .formatted(link, gbps(slow.mbps()), gbps(slow.usualMbps()));
        Optional<FaultEvent.Begin> retrained = slow.since() == 0
                ? Optional.empty()
                : Stream.of(port, topology.peerOf(port))
                        .flatMap(end -> history
                                .last(
                                        FaultEvent.Begin.class,
                                        end.node(),
                                        slow.since(),
                                        fault -> isCableFaultAt(fault, slow.since()))
                                .stream())
                        .findFirst();
        return retrained
                .map(fault -> faults.causeOf(fault).ledTo("slow-link", words))
                .orElseGet(() -> Cause.root("slow-link", link + " is slow", words));
    }

    /** Tells whether a fault on cables began or ended at a time, which is when it can change a link's rate. */
    private boolean isCableFaultAt(FaultEvent.Begin fault, long time) {
        return (fault.effect() == FaultEffect.CABLE_PULL || fault.effect() == FaultEffect.CABLE_RETURN)
                && (fault.time() == time
                        || history.of(FaultEvent.End.class, fault.node(), time, time).stream()
                                .anyMatch(end -> end.fault() == fault.fault()));
    }

    private Stream<Congested> periods(int node, long from, long until) {
        return history.of(Congested.class, node, from, Time.NEVER).stream()
                .filter(period -> period.since() < until && period.until() > from);
    }

    /** Tells whether a port was itself held up for more than a tenth of a period. */
    private static boolean isHeld(Congested period) {
        return period.blocked() > (period.until() - period.since()) / 10;
    }

    /** Returns the part of a period that lies in an interval. */
    private static double overlap(Congested period, long from, long until) {
        return (double) (Math.min(until, period.until()) - Math.max(from, period.since()))
                / (period.until() - period.since());
    }

    private static PortRef portOf(Congested period) {
        return new PortRef(period.node(), period.port());
    }

    private static String gbps(long mbps) {
        return BigDecimal.valueOf(mbps, 3).stripTrailingZeros().toPlainString() + " Gb/s";
    }
}
