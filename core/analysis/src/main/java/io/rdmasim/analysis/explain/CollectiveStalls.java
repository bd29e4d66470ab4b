package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.event.CollectiveEvent.Stalled;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stalls of collective jobs. In each step it tells the ranks that something held up from those that only waited for them. */
final class CollectiveStalls {
    /** How long before a rank's last progress the packet that it then waits for may have been lost. */
    private static final long IN_FLIGHT = 10 * MILLISECOND;

    /**
     * The ranks that one root held up in one step.
     *
     * @param first the rank that stalled first
     * @param until when the last of them went on or gave up, or {@code NEVER}
     */
    record Stall(Stalled first, long until, Cause reason) {}

    private record Step(int app, int step) {}

    private final History history;
    private final Topology topology;
    private final NodeFaults faults;
    private final Outages outages;
    private final PacketCauses packets;
    private final CauseTracer tracer;
    private @Nullable List<Stall> stalls;

    CollectiveStalls(
            History history,
            Topology topology,
            NodeFaults faults,
            Outages outages,
            PacketCauses packets,
            CauseTracer tracer) {
        this.history = history;
        this.topology = topology;
        this.faults = faults;
        this.outages = outages;
        this.packets = packets;
        this.tracer = tracer;
    }

    /** Returns the stalls of all jobs, step by step. */
    List<Stall> all() {
        if (stalls == null) {
            Map<Step, List<Stalled>> bySteps = history.all(Stalled.class)
                    .collect(Collectors.groupingBy(
                            rank -> new Step(rank.app(), rank.step()), LinkedHashMap::new, Collectors.toList()));
            List<Stall> found = new ArrayList<>();
            bySteps.forEach((step, ranks) -> {
                // Machines that finish a step before the trouble reaches them wait for the others in the next one.
                boolean follows = bySteps.containsKey(new Step(step.app, step.step - 1));
                ofStep(ranks).stream()
                        .filter(stall -> stall.reason.isKnown() || !follows)
                        .forEach(found::add);
            });
            stalls = found;
        }
        return stalls;
    }

    /** Returns a stall's chain of causes, from the rank that stalled first. */
    Cause explain(Stall stall) {
        Stalled first = stall.first;
        String peer = rank(first.peerRank(), history.peerOf(first));
        return stall.reason.ledTo(
                "rank-stalled",
                () -> "%s stalled first, at %s, waiting for %s"
                        .formatted(
                                rank(first.rank(), first.node()),
                                Quantities.at(first.idleSince()),
                                switch (first.awaits()) {
                                    case ACK -> peer + " to acknowledge its data";
                                    case CREDIT -> "room at " + peer;
                                    case DATA -> "data from " + peer;
                                }));
    }

    String rank(int rank, int node) {
        return "rank %s (%s)".formatted(rank, history.name(node));
    }

    /** A rank whose own data is unacknowledged comes before those that wait for others, which often began at the same time. */
    private List<Stall> ofStep(List<Stalled> ranks) {
        List<Stalled> ordered = ranks.stream()
                .sorted(Comparator.comparing((Stalled rank) -> rank.awaits() != CollectiveEvent.Awaited.ACK)
                        .thenComparingLong(Stalled::idleSince))
                .toList();
        Map<Root, Stall> byRoot = new LinkedHashMap<>();
        for (Stalled rank : ordered) {
            long until = endOf(rank);
            Cause reason = ofWait(rank, Math.min(until, history.lastTime())).orElse(Cause.UNKNOWN);
            byRoot.merge(
                    reason.root(),
                    new Stall(rank, until, reason),
                    (earlier, later) -> new Stall(earlier.first, Math.max(earlier.until, later.until), earlier.reason));
        }
        if (byRoot.size() > 1) {
            byRoot.remove(Root.UNKNOWN);
        }
        return List.copyOf(byRoot.values());
    }

    /** Returns when a rank went on, or when its machine gave up or lost its process. */
    private long endOf(Stalled rank) {
        Stream<Optional<? extends Event>> resumed = Stream.of(history.first(
                CollectiveEvent.Resumed.class, rank.node(), rank.time(), event -> event.qpn() == rank.qpn()));
        Stream<Optional<? extends Event>> ended = topology.siblings(rank.node()).stream()
                .flatMap(adapter -> Stream.of(
                        history.first(
                                CollectiveEvent.Failed.class,
                                adapter.id(),
                                rank.time(),
                                event -> event.app() == rank.app()),
                        history.first(
                                AppEvent.Exit.class, adapter.id(), rank.time(), event -> event.app() == rank.app())));
        return Stream.concat(resumed, ended)
                .flatMap(Optional::stream)
                .mapToLong(Event::time)
                .min()
                .orElse(Time.NEVER);
    }

    /** Explains what held up a rank's own connection. The result is empty for a rank that only waited for a stalled one. */
    private Optional<Cause> ofWait(Stalled rank, long until) {
        End end = history.endOf(rank);
        long from = rank.idleSince();
        List<PacketEvent.Impaired> hit = history.qpPackets(end, from - IN_FLIGHT, until);
        Optional<Cause> found = ofProcess(end.peer(), rank)
                .or(() -> ofProcess(end.node(), rank))
                .or(() -> PacketCauses.known(tracer.transport().ofDrops(end, hit)))
                .or(() -> packets.ofDelays(hit, until - from));
        if (rank.awaits() == CollectiveEvent.Awaited.DATA) {
            return found;
        }
        // A credit is lost long before the sender runs out of room.
        return found.or(() -> PacketCauses.known(
                        tracer.transport().ofDrops(end, history.qpPackets(end, end.heard() - IN_FLIGHT, until))))
                .or(() ->
                        rank.awaits() == CollectiveEvent.Awaited.ACK ? ofSilence(end, from, until) : Optional.empty());
    }

    private Optional<Cause> ofProcess(int node, Stalled rank) {
        return faults.during(
                        node,
                        rank.idleSince(),
                        rank.time(),
                        FaultEffect.PROCESS_PAUSE,
                        FaultEffect.PROCESS_EXIT,
                        FaultEffect.HOST_POWER_LOSS)
                .map(faults::causeOf);
    }

    /** Explains unacknowledged data of which no packet was dropped. */
    private Optional<Cause> ofSilence(End end, long from, long until) {
        return packets.pauses()
                .ofSide(end, from, until)
                .or(() -> outages.ofHost(end.node(), from, until))
                .or(() -> packets.ofAddress(end.node(), end.peer(), from, until))
                .or(() -> new Bottlenecks(history, topology, faults, packets.pauses())
                        .ofBackPressure(end.node(), end.peer(), from, until)
                        .map(Bottlenecks.Hold::cause));
    }
}
