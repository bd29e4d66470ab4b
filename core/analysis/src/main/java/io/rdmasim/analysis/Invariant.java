package io.rdmasim.analysis;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Ends;
import io.rdmasim.sim.observe.Tally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What must hold in every run, whatever its faults. */
public enum Invariant {
    DATA_CORRUPT,
    REQUESTS_LEAKED,
    IDS_LEAKED,
    QPS_MISMATCHED;

    /**
     * The result of checking one invariant. {@code message} describes the first violation, and is empty if there is
     * none.
     */
    public record Check(Invariant invariant, long violations, String message) {}

    public static List<Check> checkAll(Tally tally, Topology topology) {
        return Stream.of(values())
                .map(invariant -> invariant.check(tally, topology))
                .toList();
    }

    public String metric() {
        return "invariants." + name().toLowerCase(Locale.ROOT);
    }

    /**
     * Tells whether the scenario has its own expectation for this invariant, which then replaces the default of 0.
     * Corrupt data is also covered if every app that received some has an expectation for its own count.
     */
    boolean isCoveredBy(List<Expectation> expectations, Map<String, Number> metrics) {
        Set<String> expected = expectations.stream()
                .map(expectation -> expectation.nameIn(metrics.keySet()))
                .collect(Collectors.toSet());
        return expected.contains(metric())
                || (this == DATA_CORRUPT
                        && metrics.entrySet().stream()
                                .filter(metric -> metric.getKey().endsWith(".corrupt")
                                        && metric.getValue().longValue() > 0)
                                .allMatch(metric -> expected.contains(metric.getKey())));
    }

    private Check check(Tally tally, Topology topology) {
        return switch (this) {
            case DATA_CORRUPT ->
                check(
                        tally.apps().values().stream()
                                .mapToLong(app -> app.corrupt)
                                .sum(),
                        tally.evidence(EvidenceEvent.DataCorrupt.class),
                        topology,
                        corrupt -> "app %s received %s bytes that were not what was sent"
                                .formatted(corrupt.app(), corrupt.bytes()));
            case REQUESTS_LEAKED ->
                check(
                        tally.evidence(EvidenceEvent.RequestsLeaked.class)
                                .mapToLong(EvidenceEvent.RequestsLeaked::count)
                                .sum(),
                        tally.evidence(EvidenceEvent.RequestsLeaked.class),
                        topology,
                        leak -> "QP 0x%x %s %s work requests that no completion will return"
                                .formatted(
                                        leak.qpn(),
                                        leak instanceof EvidenceEvent.ReceivesLost
                                                ? "was destroyed with"
                                                : "is in ERR with",
                                        leak.count()));
            case IDS_LEAKED ->
                check(
                        tally.evidence(EvidenceEvent.IdKept.class).count(),
                        tally.evidence(EvidenceEvent.IdKept.class),
                        topology,
                        id -> "id %s has not been destroyed, %s s after its last event"
                                .formatted(Integer.toUnsignedString(id.localId()), id.deadPs() / Time.SECOND));
            case QPS_MISMATCHED -> mismatches(tally.ends(), topology);
        };
    }

    private <T extends EvidenceEvent> Check check(
            long count, Stream<T> evidence, Topology topology, Function<T, String> wording) {
        return new Check(
                this,
                count,
                evidence.min(Observation.TIMELINE)
                        .map(first -> String.format(
                                Locale.ROOT,
                                "on %s at %.6f s, %s",
                                topology.node(first.node()).name(),
                                Time.toSeconds(first.time()),
                                wording.apply(first)))
                        .orElse(""));
    }

    private Check mismatches(List<ConnectionEnd> ends, Topology topology) {
        Ends pairs = new Ends(ends);
        List<String> wrong = new ArrayList<>();
        for (ConnectionEnd end : ends) {
            if (pairs.isMismatched(end)) {
                ConnectionEnd peer = requireNonNull(pairs.peerOf(end));
                String host = topology.hosts().stream()
                        .filter(node -> node.guid() == end.localGuid())
                        .findFirst()
                        .orElseThrow()
                        .name();
                wrong.add("on %s, QP 0x%x sends to QP 0x%x, but the other end of its connection is QP 0x%x"
                        .formatted(host, end.qpn(), end.peerQpn(), peer.qpn()));
            }
        }
        return new Check(
                this,
                wrong.size(),
                wrong.stream().min(Comparator.naturalOrder()).orElse(""));
    }
}
