package io.rdmasim.analysis;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.EvidenceEvent.AttributesRefused;
import io.rdmasim.sim.event.EvidenceEvent.CompletionAltered;
import io.rdmasim.sim.event.EvidenceEvent.QpnCollision;
import io.rdmasim.sim.event.EvidenceEvent.QpnReleased;
import io.rdmasim.sim.event.EvidenceEvent.ReceivesLost;
import io.rdmasim.sim.event.EvidenceEvent.RequestAltered;
import io.rdmasim.sim.event.EvidenceEvent.RequestWithdrawn;
import io.rdmasim.sim.event.EvidenceEvent.RingAltered;
import io.rdmasim.sim.event.EvidenceEvent.SrqEmpty;
import io.rdmasim.sim.event.EvidenceEvent.WriterAsleep;
import io.rdmasim.sim.event.Observation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Derives findings from the evidence events of all nodes. It reads nothing from the scenario but the nodes' names. */
public final class Findings {
    /** A wait this long counts as a stall. It is far above any round trip on an idle link. */
    private static final long STALL = 100 * MILLISECOND;

    /** The number of credits that an SDP socket needs before it may send data. */
    private static final int DATA_CREDITS = 3;

    /** How many features that are not simulated a finding names. */
    private static final int MAX_NAMED = 10;

    /**
     * One occurrence of a pattern. A run's summary counts them, and an explanation traces each to its root.
     *
     * @param shownBy the event at which the pattern does its harm
     */
    public record Occurrence(
            Finding.Kind kind,
            String facts,
            String advice,
            EvidenceEvent shownBy,
            List<? extends EvidenceEvent> events) {
        String message() {
            return advice.isEmpty() ? facts : facts + " " + advice;
        }
    }

    /** Identifies an object, such as an SRQ, by its node or adapter and its number there. */
    private record Key(long owner, long number) {}

    private final List<EvidenceEvent> events;
    private final IntFunction<String> names;

    private Findings(List<EvidenceEvent> events, IntFunction<String> names) {
        this.events = events.stream().sorted(Observation.TIMELINE).toList();
        this.names = names;
    }

    public static List<Finding> of(List<EvidenceEvent> events, IntFunction<String> nodeNames) {
        Findings findings = new Findings(events, nodeNames);
        return Stream.of(Finding.Kind.values())
                .flatMap(kind -> findings.find(kind).stream())
                .toList();
    }

    public static List<Occurrence> occurrences(List<EvidenceEvent> events, IntFunction<String> nodeNames) {
        return Stream.of(Finding.Kind.values())
                .flatMap(new Findings(events, nodeNames)::instancesOf)
                .toList();
    }

    private Optional<Finding> find(Finding.Kind kind) {
        List<Occurrence> found = instancesOf(kind).toList();
        return found.stream()
                .findFirst()
                .map(first -> new Finding(
                        kind,
                        found.size(),
                        first.message(),
                        first.events.stream()
                                .sorted(Observation.TIMELINE)
                                .map(this::evidence)
                                .toList()));
    }

    private Stream<Occurrence> instancesOf(Finding.Kind kind) {
        return switch (kind) {
            case CONNECT_ABANDONED -> abandonedConnects();
            case RING_LAYOUT_MISMATCH -> ringMismatches();
            case STALE_CONNECTION -> staleConnections();
            case SRQ_STARVED -> starvedQueues();
            case SDP_WRITER_STALLED -> stalledWriters();
            case NOT_SIMULATED -> missingFeatures();
        };
    }

    private Stream<Occurrence> abandonedConnects() {
        Map<Key, RequestWithdrawn> withdrawals = new HashMap<>();
        all(RequestWithdrawn.class)
                .forEach(request -> withdrawals.put(new Key(request.guid(), request.commId()), request));
        return all(AttributesRefused.class)
                .flatMap(refusal -> Stream.ofNullable(
                                withdrawals.remove(new Key(refusal.remoteGuid(), refusal.remoteId())))
                        .map(withdrawal -> new Occurrence(
                                Finding.Kind.CONNECT_ABANDONED,
                                text(
                                        "%s withdrew a request after %.3f s, %.3f s of it spent before its address was resolved. At %s the id was IDLE by the"
                                                + " time its queue pair was made, which gave EINVAL.",
                                        name(withdrawal),
                                        Time.toSeconds(withdrawal.agePs()),
                                        Time.toSeconds(withdrawal.addressWaitPs()),
                                        name(refusal)),
                                "Give the active side more time or stagger its connects; the passive side should treat this as a cancelled connect.",
                                refusal,
                                List.of(withdrawal, refusal))));
    }

    /**
     * Returns one instance for each host that has seen a ring entry altered. Altered requests and altered completions
     * show on different hosts.
     */
    private Stream<Occurrence> ringMismatches() {
        List<RingAltered> shown = Stream.<RingAltered>concat(
                        all(RequestAltered.class).limit(1),
                        all(CompletionAltered.class).limit(1))
                .toList();
        String alterations = Stream.concat(
                        all(RequestAltered.class).limit(1).map(this::describe),
                        all(CompletionAltered.class).limit(1).map(this::describe))
                .collect(Collectors.joining(" "));
        Set<Integer> hosts = new HashSet<>();
        return all(RingAltered.class)
                .filter(altered -> hosts.add(altered.node()))
                .map(altered -> new Occurrence(
                        Finding.Kind.RING_LAYOUT_MISMATCH,
                        alterations
                                + text(
                                        " Library and driver disagree on the ring's layout by %d bytes.",
                                        shown.get(0).offset()),
                        "Use a library that matches the kernel.",
                        altered,
                        shown));
    }

    private String describe(RequestAltered request) {
        return text(
                "On %s a request of opcode %d and %d bytes was posted, but the driver read opcode %d and %d bytes.",
                name(request), request.opcode(), request.length(), request.readOpcode(), request.readLength());
    }

    private String describe(CompletionAltered completion) {
        return text(
                "On %s a completion with wr_id %d and status %d was written, but the library read wr_id %d and status %d.",
                name(completion),
                completion.wrId(),
                completion.status(),
                completion.readWrId(),
                completion.readStatus());
    }

    private Stream<Occurrence> staleConnections() {
        Map<Key, QpnReleased> releases = new HashMap<>();
        all(QpnReleased.class).forEach(release -> releases.put(new Key(release.node(), release.oldId()), release));
        return all(QpnCollision.class).map(collision -> {
            QpnReleased release = releases.get(new Key(collision.node(), collision.oldId()));
            return new Occurrence(
                    Finding.Kind.STALE_CONNECTION,
                    text(
                            "A peer used QPN 0x%x again while %s still had a connection to it in %s, and was refused with REJ 10. The old one was %s.",
                            collision.qpn(),
                            name(collision),
                            collision.oldState(),
                            release == null
                                    ? "never released"
                                    : text(
                                            "released %.3f ms later",
                                            Time.toSeconds(release.time() - collision.time()) * 1e3)),
                    "Retry the connect, or finish the disconnect first.",
                    collision,
                    release == null ? List.of(collision) : List.of(collision, release));
        });
    }

    /**
     * Finds SRQs that ran empty after losing at least half of their buffers. One that runs empty without such a loss is
     * only too small.
     */
    private Stream<Occurrence> starvedQueues() {
        Map<Key, List<ReceivesLost>> losses = new HashMap<>();
        Map<Key, Occurrence> starved = new LinkedHashMap<>();
        for (EvidenceEvent event : events) {
            if (event instanceof ReceivesLost loss) {
                losses.computeIfAbsent(new Key(loss.node(), loss.srq()), unused -> new ArrayList<>())
                        .add(loss);
            } else if (event instanceof SrqEmpty empty) {
                Key srq = new Key(empty.node(), empty.srq());
                List<ReceivesLost> seen = losses.getOrDefault(srq, List.of());
                long lost = seen.stream().mapToLong(ReceivesLost::count).sum();
                long size = empty.mostPosted();
                if (2 * lost >= size) {
                    String message = text(
                            "A shared receive queue on %s has %d of its %d buffers left, so senders get RNR NAKs. The rest were lost with %d queue"
                                    + " pairs that were destroyed undrained.",
                            name(empty), size - lost, size, seen.size());
                    starved.put(
                            srq,
                            new Occurrence(
                                    Finding.Kind.SRQ_STARVED,
                                    message,
                                    "Make the queue anew to recover; drain before destroying to fix it.",
                                    empty,
                                    Stream.<EvidenceEvent>concat(seen.stream(), Stream.of(empty))
                                            .toList()));
                }
            }
        }
        return starved.values().stream();
    }

    private Stream<Occurrence> stalledWriters() {
        return all(WriterAsleep.class)
                .filter(writer -> writer.signalled() == 0
                        && writer.unsent() == 0
                        && writer.credits() >= DATA_CREDITS
                        && writer.idlePs() >= STALL)
                .map(writer -> new Occurrence(
                        Finding.Kind.SDP_WRITER_STALLED,
                        text(
                                "A writer on %s has slept with %d credits on a link that was idle for %.3f s. %d delivered but unsignalled sends hold %d"
                                        + " bytes, which leaves %d free, and no completion is due to wake it.",
                                name(writer),
                                writer.credits(),
                                Time.toSeconds(writer.idlePs()),
                                writer.unsignalled(),
                                writer.held(),
                                writer.free()),
                        "Signal the last send, or wake it on any free space.",
                        writer,
                        List.of(writer)));
    }

    /** The first instance is all that a summary shows, so it names the other features too. */
    private Stream<Occurrence> missingFeatures() {
        List<String> all = all(EvidenceEvent.NotSimulated.class)
                .map(EvidenceEvent.NotSimulated::text)
                .distinct()
                .toList();
        String others = all.size() < 2
                ? ""
                : " Nor is " + String.join("; nor ", all.subList(1, Math.min(all.size(), MAX_NAMED))) + ".";
        return all(EvidenceEvent.NotSimulated.class)
                .map(use -> new Occurrence(
                        Finding.Kind.NOT_SIMULATED,
                        text(
                                "The program '%s' on %s used %s, which is not simulated, so it may not have done what it would on Linux.%s",
                                use.name(), name(use), use.text(), others),
                        "",
                        use,
                        List.of(use)));
    }

    private <T extends EvidenceEvent> Stream<T> all(Class<T> kind) {
        return events.stream().filter(kind::isInstance).map(kind::cast);
    }

    /** Converts an event for the run's summary, which names it without the prefix that all evidence events share. */
    private Finding.Evidence evidence(EvidenceEvent event) {
        Map<String, Long> values = new LinkedHashMap<>();
        event.type().fields().stream()
                .filter(field -> !field.isString())
                .forEach(field -> values.put(field.name(), field.number(event)));
        String type = event.type().name();
        return new Finding.Evidence(event.time(), name(event), type.substring(type.indexOf('.') + 1), values);
    }

    private String name(Event event) {
        return names.apply(event.node());
    }

    private static String text(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
